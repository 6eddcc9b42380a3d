#include "base/json.h"

#include <nlohmann/json.hpp>

namespace holdfast {
namespace {

constexpr int deepest_json = 64;

// The library's own hook for this takes quadratic time on a list of objects.
bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size() && depth <= deepest_json; ++at) {
    const char letter = text[at];
    if (letter == '\\') ++at;
    if (letter == '"') in_string = !in_string;
    if (!in_string && (letter == '[' || letter == '{')) ++depth;
    if (!in_string && (letter == ']' || letter == '}')) --depth;
  }
  return depth > deepest_json;
}

}  // namespace

nlohmann::json parse_json(std::string_view text) {
  if (nests_too_deeply(text)) return nlohmann::json::value_t::discarded;
  return nlohmann::json::parse(text, nullptr, false);
}

}  // namespace holdfast
