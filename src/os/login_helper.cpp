#include "os/login_helper.h"

#include <fmt/core.h>

#include <cerrno>
#include <utility>

#include "base/error.h"

namespace holdfast {

void LoginHelper::await(Deadline deadline) {
  Clock& clock = runtime_.clock;
  if (!run_and_errno_.valid()) start();
  clock.sleep_until(deadline.of_request(clock.now()), {ended_.get()});
  const bool is_first_wait = !std::exchange(has_explained_, true);
  if (ended_->is_set()) return;
  if (is_first_wait) runtime_.log.info(fmt::format("Waiting for {}.", plan_.origin));
  throw Error(Fault::not_ready, fmt::format("No credentials came in time from {}.", plan_.origin),
              "Allow a longer timeout, where the command has one. " + plan_.advice);
}

std::optional<CapturedRun> LoginHelper::take_run() {
  auto [run, error] = run_and_errno_.get();
  errno = error;
  return std::move(run);
}

void LoginHelper::start() {
  ended_->clear();
  const Instant deadline = runtime_.clock.now() + longest_run;
  const auto work =
      std::make_shared<std::packaged_task<std::pair<std::optional<CapturedRun>, int>()>>([this, deadline] {
        auto run = run_captured(plan_.arguments, deadline, {cancel_.get()}, plan_.input);
        return std::pair(std::move(run), errno);
      });
  run_and_errno_ = work->get_future();
  task_ = runtime_.tasks.start([this, work] {
    (*work)();
    ended_->set();
  });
}

}  // namespace holdfast
