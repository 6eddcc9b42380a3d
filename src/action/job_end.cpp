#include "action/job_end.h"

#include "action/job_processes.h"
#include "github/runtime_token.h"
#include "os/process_table.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// GitHub's limit for a job on a self-hosted runner.
constexpr Duration longest_job = 5 * 24h;

/// The nearest ancestor that is neither a shell nor part of this step.
std::optional<ProcessEntry> find_runner() {
  auto process = read_process(parent_process_id());
  while (process && (is_shell(*process) || is_part_of_this_step(process->id)))
    process = read_process(process->parent);
  return process;
}

}  // namespace

JobEnd JobEnd::of_this_step(Clock& clock) {
  JobEnd end(clock);
  Duration longest = longest_job;
  if (const auto runner = find_runner()) {
    end.runner_ = runner->id;
    end.runner_start_time_ = runner->start_time;
  } else if (const auto left =
                 time_left_of_token(environment("ACTIONS_RUNTIME_TOKEN").value_or(""), clock.wall())) {
    longest = std::min(longest, *left);
  }
  end.latest_ = clock.now() + longest;
  return end;
}

std::string JobEnd::as_field() const {
  return field({field(runner_), field(runner_start_time_), field(latest_)});
}

JobEnd::JobEnd(Clock& clock, MessageReader fields)
    : clock_(clock),
      runner_(static_cast<int>(fields.number())),
      runner_start_time_(fields.number()),
      latest_(fields.instant()) {}

bool JobEnd::is_set() {
  if (clock_.now() >= latest_) return true;
  if (runner_ == 0) return false;
  const auto runner = read_process(runner_);
  return !runner || runner->ended || runner->start_time != runner_start_time_;
}

}  // namespace holdfast
