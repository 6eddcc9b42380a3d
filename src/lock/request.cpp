#include "lock/request.h"

#include "base/text.h"

namespace holdfast {
namespace {

constexpr std::string_view advisory_key_prefix = "advisory-key=";

}  // namespace

std::string name_of_advisory_key(std::int64_t key) {
  return std::string(advisory_key_prefix) + std::to_string(key);
}

std::optional<std::int64_t> advisory_key_named_by(std::string_view name) {
  if (!name.starts_with(advisory_key_prefix)) return std::nullopt;
  return parse_integer(name.substr(advisory_key_prefix.size()));
}

}  // namespace holdfast
