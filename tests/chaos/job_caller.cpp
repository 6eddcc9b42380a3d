#include "chaos/job_caller.h"

#include <fmt/format.h>

#include "support/text.h"

namespace holdfast::testing {
namespace {

std::string as_script(const Words& command) { return fmt::format("exec '{}'", fmt::join(command, "' '")); }

Values lock_step_inputs(JobForm form, Values inputs, const TracedWork& work) {
  inputs.insert({{"lease", fmt::format("{}s", short_lease.count())}, {"grace", short_grace}});
  if (form == JobForm::script) inputs["run"] = as_script(work.command());
  return inputs;
}

}  // namespace

JobCaller::JobCaller(JobForm form, const Values& inputs, const WorkPlan& plan)
    : form_(form),
      work_(plan),
      lock_step_(&job_.uses(root_action, lock_step_inputs(form, inputs, work_))),
      step_(lock_step_),
      process_(&step_->start()) {}

bool JobCaller::advance() {
  if (process_ == nullptr) return true;
  if (process_->running()) return false;
  add_to_result(step_->wait());
  if (form_ == JobForm::job_long && step_ == lock_step_ && result_.exit_code == 0) {
    start_work_step();
    return false;
  }
  process_ = nullptr;
  add_to_result(job_.finish());
  return true;
}

void JobCaller::start_work_step() {
  step_ = &job_.runs(as_script(work_.command()));
  step_->env = {{"HOLDFAST_KEY", lock_step_->outputs["key"]},
                {"HOLDFAST_SLOT", lock_step_->outputs["slot"]},
                {"HOLDFAST_FENCE", lock_step_->outputs["fence"]}};
  process_ = &step_->start();
}

void JobCaller::add_to_result(const Finished& stage) {
  if (result_.exit_code == 0) result_.exit_code = stage.exit_code;
  result_.out += stage.out + stage.err;
}

bool JobCaller::is_queued() const { return process_ != nullptr && contains(process_->out(), "in the queue"); }

std::optional<ProcessEntry> JobCaller::step_process() const {
  return process_ != nullptr && process_->running() ? read_process(process_->pid()) : std::nullopt;
}

std::optional<ProcessEntry> JobCaller::keeper() const {
  // This reads the state of a step that is still running.
  if (step_ == lock_step_) lock_step_->move_on();
  return read_process(lock_step_->keeper_pid());
}

std::optional<ProcessEntry> JobCaller::guard() const {
  if (form_ == JobForm::script) return work_.guard();
  for (const ProcessEntry& process : list_descendants({lock_step_->keeper_pid()})) {
    if (!process.ended) return process;
  }
  return std::nullopt;
}

}  // namespace holdfast::testing
