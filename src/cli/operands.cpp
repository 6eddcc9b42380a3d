#include "cli/operands.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "options/order_settings.h"
#include "options/settings.h"

namespace holdfast {
namespace {

std::vector<Key> keys_in_operands(const Invocation& invocation) {
  if (invocation.operands.empty()) {
    throw Error(Fault::usage, "No key was given.",
                "Pass the key that `holdfast acquire` printed, in quotes: \"$key\".");
  }
  const std::string text = join(invocation.operands, "\n");
  refuse_name_as_key(text,
                     "Pass the key that `holdfast acquire` printed, or the name with its --owner. Otherwise "
                     "see who holds the lock with `holdfast status NAME`, and free it with "
                     "`holdfast unlock NAME --force`.");
  return parse_keys(text);
}

/// Nothing if the operands are keys.
std::optional<std::string> owner_of_operands(const Invocation& invocation) {
  const std::string text = join(invocation.operands, "\n");
  if (!invocation.options.has("owner") && (trim(text).empty() || is_like_a_key(text))) return std::nullopt;
  if (has_a_key(text)) {
    throw Error(Fault::usage, "Both a key and --owner were given.",
                "Give the key alone, or the lock's name with --owner.");
  }
  const std::string owner = read_owner(invocation.options);
  return owner.empty() ? std::nullopt : std::optional(owner);
}

}  // namespace

std::vector<std::string> names_in_operands(const Invocation& invocation) {
  refuse_lists_as_names(invocation.operands, invocation.options);
  return distinct(read_names(invocation.operands));
}

HoldsMeant holds_in_operands(const Invocation& invocation) {
  if (const auto owner = owner_of_operands(invocation))
    return {.owner = owner, .names = names_in_operands(invocation)};
  return {.keys = keys_in_operands(invocation)};
}

std::optional<std::string> name_in_operands(const Invocation& invocation) {
  if (invocation.operands.empty()) return std::nullopt;
  const auto names = split_list(join(invocation.operands, "\n"), "\r\n");
  if (names.size() == 1) return names.front();
  throw Error(Fault::usage, fmt::format("This command takes one name, and was given {}.", names.size()),
              "Put a name that has spaces in quotes, and check that no variable is empty.");
}

}  // namespace holdfast
