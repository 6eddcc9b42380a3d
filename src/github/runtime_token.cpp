#include "github/runtime_token.h"

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/text.h"
#include "net/digest.h"

namespace holdfast {
namespace {

/// About the year 9999, so that no difference of two times can overflow.
constexpr std::uint64_t latest_claimed_second = 253'400'000'000;

nlohmann::json claims_of(std::string_view token) {
  const auto parts = split(token, ".");
  if (parts.size() != 3) return {};
  std::string payload = parts[1];
  std::ranges::replace(payload, '-', '+');
  std::ranges::replace(payload, '_', '/');
  payload.append((4 - payload.size() % 4) % 4, '=');
  return parse_json(from_base64(payload).value_or(""));
}

std::optional<WallTime> claimed_time(const nlohmann::json& claims, const char* name) {
  const auto found = claims.find(name);
  if (found == claims.end() || !found->is_number_unsigned() || *found > latest_claimed_second)
    return std::nullopt;
  return WallTime(std::chrono::seconds(found->get<std::int64_t>()));
}

}  // namespace

std::optional<Duration> time_left_of_token(std::string_view token, WallTime now) {
  const nlohmann::json claims = claims_of(token);
  const auto end = claimed_time(claims, "exp");
  const auto start = claimed_time(claims, "nbf");
  if (!end) return std::nullopt;
  // The job is running, so a clock that is outside the token's life is wrong. All of that life may be ahead.
  if (start && *start < *end && (now < *start || now >= *end)) return *end - *start;
  return now < *end ? std::optional(*end - now) : std::nullopt;
}

}  // namespace holdfast
