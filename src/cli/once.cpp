#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>

#include "cli/commands.h"
#include "cli/waiting.h"
#include "github/actions_log.h"
#include "once/run_once.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr Duration mask_reading_timeout = 2s;

/// The commands go to stderr, since stdout may be captured and has to stay as the winner wrote it.
void have_runner_mask(const Masks& masks) {
  for (const std::string& mask : masks) write_all(STDERR_FILENO, workflow_command("add-mask", mask));
  // The runner keeps no order between the two streams, so it must have read these before stdout is written.
  Clock& clock = real_clock();
  const Instant give_up = clock.now() + mask_reading_timeout;
  int unread = 0;
  while (ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0 && clock.now() < give_up)
    clock.sleep_until(clock.now() + 5ms, {});
}

void replay_to_stdout(const Result& result) {
  if (!result.masks.empty() && environment("GITHUB_ACTIONS") == "true") have_runner_mask(result.masks);
  // A reader such as `head` has had all that it wants.
  if (write_all(STDOUT_FILENO, result.output) || errno == EPIPE) return;
  throw system_failure(Fault::unusable, "write the stored output", "Check where stdout goes.");
}

}  // namespace

int once_command(const Invocation& invocation) {
  if (invocation.operands.size() != 1 || invocation.command.empty()) {
    throw Error(Fault::usage, "once takes one key, and a command after --.",
                "For example: holdfast once --for 23h nightly-report -- ./report.sh");
  }
  const OnceSettings settings = read_once_settings(invocation.options, invocation.operands.front());
  const OnceWork work{.command = {invocation.command},
                      .complete = [](const RecordedRun&, Result&) {},
                      .replay = replay_to_stdout,
                      .timeout_exit_code = busy_exit_code(invocation)};
  LockStore store = open_store_for_once(invocation.options, invocation.runtime);
  const auto results = results_in_store(store, settings, terminal_hooks(invocation));
  EndSignals signals;
  return run_once(*results, settings, work, signals, invocation.runtime).exit_code;
}

}  // namespace holdfast
