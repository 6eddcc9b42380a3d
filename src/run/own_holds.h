// Which holds this process works under, as the lock steps and the commands around it have said in variables.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lock/hold.h"

namespace holdfast {

/// It lists the holds of the enclosing commands and the job's earlier steps.
inline constexpr const char* held_variable = "HOLDFAST_HELD";

/// Each lock step also lists its holds in a variable of its own, which a parallel step cannot overwrite.
inline constexpr std::string_view keeper_variable_prefix = "HOLDFAST_KEEPER_";

struct OwnHold {
  std::string id;
  /// The id of the process that stays with it for this work: a borrower's, or else the hold's own.
  std::string watcher;
};

/// The value of such a variable, for this hold alone.
std::string list_hold(const Hold& hold);
std::vector<OwnHold> parse_hold_list(std::string_view list);

/// The holds that this process works under. One that `acquire` left held is not among them.
std::vector<OwnHold> own_holds();

/// The watchers that a release by this process need not stop or wait for.
std::vector<std::string> own_watchers();

}  // namespace holdfast
