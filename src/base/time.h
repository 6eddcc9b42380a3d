#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace holdfast {

using namespace std::chrono_literals;

using Duration = std::chrono::microseconds;

/// A time on this machine's monotonic clock. Only these decide when a holder must stop.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;
inline constexpr Instant never = Instant::max();

/// A time on this machine's calendar clock, which may be wrong.
using WallTime = std::chrono::sys_time<Duration>;

/// Has no `now`: a store's time comes only with one of its replies.
struct StoreClock {};

/// A time on the store's calendar clock. Only these decide when a lock may be taken over.
using StoreTime = std::chrono::time_point<StoreClock, Duration>;

/// The same reading, taken to be on the other clock. Each use needs a reason why a wrong clock is harmless.
constexpr StoreTime as_store_time(WallTime time) { return StoreTime(time.time_since_epoch()); }
constexpr WallTime as_wall_time(StoreTime time) { return WallTime(time.time_since_epoch()); }

/// In UTC, to the second: 2026-01-31T09:05:00Z.
std::string format_rfc3339(WallTime time);
inline std::string format_rfc3339(StoreTime time) { return format_rfc3339(as_wall_time(time)); }

/// With any zone, and to the second. Nothing for other text, or a time with no zone.
std::optional<WallTime> parse_rfc3339(const std::string& text);

inline long long to_milliseconds(Duration duration) {
  return std::chrono::ceil<std::chrono::milliseconds>(duration).count();
}

}  // namespace holdfast
