#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "lock/key.h"

namespace holdfast {

/// The holds that `release` or `renew` is to act on: those with these `keys`, or an `owner`'s of these
/// `names`.
struct HoldsMeant {
  std::vector<Key> keys;
  std::optional<std::string> owner;
  std::vector<std::string> names;
};

/// A blank operand gives no keys and no owner. No operand at all is a usage error.
HoldsMeant holds_in_operands(const Invocation& invocation);

/// For a command that takes several names. A repeated name is given once.
std::vector<std::string> names_in_operands(const Invocation& invocation);

/// For a command that takes at most one name.
std::optional<std::string> name_in_operands(const Invocation& invocation);

}  // namespace holdfast
