#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace holdfast {

using namespace std::chrono_literals;

using Duration = std::chrono::microseconds;

/// On this process's monotonic clock. Only these decide when a holder must stop.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;
using Deadline = Instant;
inline constexpr Instant never = Instant::max();

/// On this machine's calendar clock, which may be wrong.
using WallTime = std::chrono::sys_time<Duration>;

/// On the store's calendar clock. Only these decide when a lock may be taken over.
using StoreTime = std::chrono::sys_time<Duration>;

/// In UTC, to the second: 2026-01-31T09:05:00Z.
std::string format_rfc3339(WallTime time);

/// With any zone, and to the second. Nothing for other text, or a time with no zone.
std::optional<WallTime> parse_rfc3339(const std::string& text);

inline long long to_milliseconds(Duration duration) {
  return std::chrono::ceil<std::chrono::milliseconds>(duration).count();
}

}  // namespace holdfast
