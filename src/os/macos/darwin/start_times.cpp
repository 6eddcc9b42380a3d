// The time at which macOS says that a process started is by the calendar clock, which may be set back. But
// the kernel also numbers its processes in the order of their forks, and tells any user those numbers. So a
// start time here is twice that number, and a moment between two starts is an odd one.
#include "os/macos/darwin/start_times.h"

#include <libproc.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// The kernel's PROC_PIDUNIQIDENTIFIERINFO and its reply. They are in xnu's sys/proc_info_private.h, which
/// the SDK leaves out.
constexpr int ask_for_serial_numbers = 17;

struct SerialNumbers {
  std::array<std::uint8_t, 16> executable;
  std::int64_t own;
  std::int64_t of_parent;
  std::array<std::uint8_t, 24> others;
};
static_assert(sizeof(SerialNumbers) == 56);

std::optional<SerialNumbers> serial_numbers_of(pid_t id) {
  constexpr std::uint64_t even_if_ended = 1;
  SerialNumbers numbers{};
  if (proc_pidinfo(id, ask_for_serial_numbers, even_if_ended, &numbers, sizeof numbers) != sizeof numbers)
    return std::nullopt;
  return numbers;
}

/// If a version of macOS lacks that call, the calendar clock has to do.
bool has_serial_numbers() {
  static const bool has_them = serial_numbers_of(getpid()).has_value();
  return has_them;
}

}  // namespace

std::optional<std::int64_t> start_time_of(const kinfo_proc& process) {
  if (!has_serial_numbers()) {
    const timeval started = process.kp_proc.p_starttime;
    return (std::chrono::seconds(started.tv_sec) + Duration(started.tv_usec)).count();
  }
  const auto numbers = serial_numbers_of(process.kp_proc.p_pid);
  return numbers ? std::optional(2 * numbers->own) : std::nullopt;
}

std::int64_t start_time_now() {
  if (!has_serial_numbers()) return Duration(real_clock().wall().time_since_epoch()).count();
  std::int64_t newest = 0;
  for (const pid_t id : listed_process_ids()) {
    if (const auto numbers = serial_numbers_of(id)) newest = std::max(newest, numbers->own);
  }
  return 2 * newest + 1;
}

std::optional<std::int64_t> start_time_of_earlier_parent(pid_t id) {
  const auto numbers = serial_numbers_of(id);
  return numbers ? std::optional(2 * numbers->of_parent) : std::nullopt;
}

}  // namespace holdfast
