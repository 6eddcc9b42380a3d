#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "lock/key.h"

namespace holdfast {

/// None if the operand is blank. With no operand at all, a usage error.
std::vector<Key> keys_in_operands(const Invocation& invocation);

/// For a command that takes several names, and gives each of them once.
std::vector<std::string> names_in_operands(const Invocation& invocation);

/// For a command that takes keys, or names and their owner. Nothing if the operands are keys.
std::optional<std::string> owner_of_operands(const Invocation& invocation);

/// For a command that takes at most one name.
std::optional<std::string> name_in_operands(const Invocation& invocation);

}  // namespace holdfast
