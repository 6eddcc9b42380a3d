#pragma once

#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "base/log.h"
#include "base/stop_times.h"
#include "base/stream.h"
#include "os/command.h"
#include "os/self.h"

namespace holdfast {

struct Supervision {
  StopTimes times;
  /// The time from asking to killing. Only if it is given does an interrupt that is passed on start it too.
  std::optional<Duration> grace;
  /// These stay open until the command is gone, even if this process is killed.
  std::vector<WaitHandle> kept_open;
  /// If they are set, each is shown what the command writes, in a task of its own, and must not throw. The
  /// bytes are printed all the same.
  Sink output;
  Sink errors;
};

struct StartFailure {
  bool in_entering_directory;
  std::error_code reason;
};

/// How a command ended, with all that it had started.
struct Exit {
  /// The command's own, or 128 + the signal that ended it.
  int code = 0;
  /// When the last of its processes was gone.
  Instant at;
  std::optional<StartFailure> start_failure;
  /// It was asked to stop, or was never started, because the `StopTimes` had come.
  bool stopped_by_times = false;
  /// An interrupt that asks a program to stop was passed on to it.
  bool was_interrupted = false;
  /// The guard died, so everything was killed.
  bool lost_guard = false;
  /// Some process could not be signalled, as under `sudo`.
  bool was_out_of_reach = false;
  /// The processes that it left behind when it ended by itself, and that were stopped.
  std::vector<std::string> leftovers;
  /// The processes that could not be stopped, and still run.
  std::vector<std::string> still_running;
};

/// A command whose processes are stopped on time, whether this process is busy, frozen or dead. Otherwise the
/// command has the caller's streams, terminal and signals as if Holdfast were not there.
///
/// It is set whenever `exit` should be called. Its destructor stops a command that still runs, and waits.
class Supervised : public Event {
public:
  virtual void extend(const StopTimes& times) = 0;

  /// Asks the command to stop, and kills what is left after the grace.
  virtual void stop() = 0;

  /// Passes interrupts on, and follows the command when that is suspended. Nothing while any of it runs.
  virtual std::optional<Exit> exit() = 0;
};

/// `interrupts` and `log` must outlive it.
std::unique_ptr<Supervised> supervise(const Command& command, const Supervision& supervision,
                                      Interrupts& interrupts, Log& log);

/// The role of the helper that `supervise` starts, and that helper's whole life.
inline constexpr const char* command_guard_role = "command";
int guard_command(Assignment assignment);

}  // namespace holdfast
