#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "lock/key.h"

namespace holdfast {

/// None if the operand is blank. With no operand at all, a usage error.
std::vector<Key> keys_in_operands(const Invocation& invocation);

/// For a command that takes at most one name.
std::optional<std::string> name_in_operands(const Invocation& invocation);

}  // namespace holdfast
