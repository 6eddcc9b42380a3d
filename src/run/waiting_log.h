#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/runtime.h"
#include "lock/lock.h"
#include "run/in_the_way.h"

namespace holdfast {

/// "held by X since ...", with a line for each of the first few holders if there are several.
std::string describe_holders(const LockStatus& status);

/// Null if nobody holds the lock.
const Party* first_hold_to_end(const LockStatus& status);

/// Sentences on the freeze, the holders and a waiter that has passed the caller. `with_end` adds when the
/// first hold ends, where that is known.
std::string why_it_is_busy(const Busy& busy, bool with_end);

/// Tells a person how a wait goes: when something changes, and about once a minute.
class WaitingLog {
public:
  WaitingLog(const Runtime& runtime, std::function<void(const std::string&)> draw_live_line);
  WaitingLog(const WaitingLog&) = delete;
  WaitingLog& operator=(const WaitingLog&) = delete;
  ~WaitingLog();

  void note(const Busy& busy);

  [[nodiscard]] Duration waited() const { return runtime_.clock.now() - started_; }
  /// Each holder, freeze and later waiter that was in the way, in the order first seen.
  [[nodiscard]] const std::vector<InTheWay>& waited_for() const { return waited_for_; }

private:
  bool sees_for_the_first_time(const std::string& id);

  Runtime runtime_;
  std::function<void(const std::string&)> draw_live_line_;
  Instant started_;
  std::optional<Instant> last_printed_;
  std::string last_state_;
  bool has_warned_of_crowd_ = false;
  std::set<std::string> seen_ids_;
  std::vector<InTheWay> waited_for_;
};

}  // namespace holdfast
