#include "base/time.h"

#include <fmt/chrono.h>

#include <cstdio>

namespace holdfast {

std::string format_rfc3339(WallTime time) {
  // Some versions of fmt would show a time point in the local zone, so it is given the UTC fields instead.
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time.time_since_epoch());
  return fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(seconds.count())));
}

// This is done by hand because fmt cannot parse, and GCC 12 has no std::chrono::parse.
std::optional<WallTime> parse_rfc3339(const std::string& text) {
  using namespace std::chrono;
  struct {
    unsigned year, month, day, hour, minute, second, zone_hour, zone_minute;
  } read{};
  int length = 0;
  // No field is wide enough to overflow.
  // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion)
  if (std::sscanf(text.c_str(), "%4u-%2u-%2u%*1[Tt ]%2u:%2u:%2u%n", &read.year, &read.month, &read.day,
                  &read.hour, &read.minute, &read.second, &length) != 6)
    return std::nullopt;
  const year_month_day date(year(static_cast<int>(read.year)), month(read.month), day(read.day));
  auto zone = text.substr(std::min(text.find_first_not_of(".0123456789", length), text.size()));
  std::erase(zone, ':');
  const bool utc = zone == "Z" || zone == "z" || zone == "UTC";
  const bool has_offset = std::sscanf(zone.c_str(), "%*1[+-]%2u%2u", &read.zone_hour, &read.zone_minute) == 2;
  // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
  if (!date.ok() || (!utc && !has_offset)) return std::nullopt;
  const auto offset = (hours(read.zone_hour) + minutes(read.zone_minute)) * (zone.starts_with('-') ? -1 : 1);
  return sys_days(date) + hours(read.hour) + minutes(read.minute) + seconds(read.second) - offset;
}

}  // namespace holdfast
