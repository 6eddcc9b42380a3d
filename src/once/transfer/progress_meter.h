#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "base/runtime.h"
#include "base/stream.h"

namespace holdfast {

/// How a long pack or transfer shows its progress, and learns that it was cancelled.
struct Audience {
  /// If set, it is given a line with a bar to draw in place, and an empty one at the end. Otherwise the log
  /// gets a line now and then.
  std::function<void(const std::string&)> draw_live_line;
  /// It is called at each pulse, and throws once the work is no longer wanted.
  Pulse check_cancelled = [] {};
};

/// Tells a person how a long pack, upload or download goes. One that ends soon says nothing.
class ProgressMeter {
public:
  /// It gives 0 if it cannot tell, and nothing while this meter is not to be shown yet.
  using FindTotal = std::function<std::optional<std::uint64_t>()>;

  /// `activity` starts each line. `total` is asked only when there is something to show, and until it
  /// answers.
  ProgressMeter(std::string activity, FindTotal total, Audience audience, const Runtime& runtime);
  ProgressMeter(std::string activity, std::uint64_t total, Audience audience, const Runtime& runtime)
      : ProgressMeter(std::move(activity), [total] { return total; }, std::move(audience), runtime) {}
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;
  ~ProgressMeter();

  /// Any task may call this. Bytes that have to be sent again are taken back with a negative count.
  void add(std::int64_t bytes) { done_ += bytes; }

  /// Only for the task that made this object.
  [[nodiscard]] const Pulse& pulse() const { return pulse_; }

private:
  void show_if_due();

  std::string activity_;
  FindTotal find_total_;
  std::optional<std::uint64_t> total_;
  Audience audience_;
  Runtime runtime_;
  Instant started_;
  Instant next_showing_;
  std::atomic<std::int64_t> done_ = 0;
  Pulse pulse_ = [this] { show_if_due(); };
};

}  // namespace holdfast
