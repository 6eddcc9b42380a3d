#pragma once

#include <sys/types.h>

#include <map>
#include <optional>

#include "base/time.h"
#include "os/process_table.h"

namespace holdfast {

/// Asks processes to stop, each of them once. Many tools take a second request as "exit now", and skip their
/// tidying.
class StopRequests {
public:
  /// `group` is the process group that the command started in.
  explicit StopRequests(pid_t group) : group_(group) {}

  /// Notes that somebody has sent `signal` to that whole group.
  void note_group_signal(int signal);

  /// Passes on a signal that Holdfast was sent, whatever came before. False if that is not permitted.
  bool pass_on(const ProcessEntry& process, int signal);

  /// Sends `signal`, or TERM to one that ignores it, unless the process has been asked lately. False if that
  /// is not permitted.
  bool ask_once(const ProcessEntry& process, int signal);

private:
  struct Request {
    int signal = 0;
    Instant at = Instant::min();
  };

  struct GroupSignal {
    Request request;
    /// Processes that started after this have not had it.
    std::int64_t start_time;
  };

  void note_request(pid_t id, const Request& request);
  [[nodiscard]] bool was_asked(const ProcessEntry& process, int signal) const;

  pid_t group_;
  std::map<pid_t, Request> asked_;
  std::optional<GroupSignal> group_signal_;
};

/// A process that still runs this long after a signal has made other use of it, such as to reload.
inline constexpr Duration longest_effect_of_a_signal = 1min;

}  // namespace holdfast
