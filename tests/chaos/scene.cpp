#include "chaos/scene.h"

#include <fmt/core.h>

#include <random>

#include "chaos/caller.h"
#include "support/text.h"

namespace holdfast::testing {
namespace {

constexpr int waiters_in_a_scene = 2;
/// Work that should be stopped is left to run for this long, which is far more than any stop needs.
constexpr SeenTime longest_work_after_strike = 4 * short_lease;
/// A strike comes at any moment between two renewals.
constexpr SeenTime renewal_period = SeenTime(short_lease) / 3;

class Scene {
public:
  Scene(const ScenePlan& plan, const Words& urls, std::string name, std::uint64_t seed)
      : plan_(plan), urls_(urls), name_(std::move(name)), random_(seed), next_url_(seed % urls.size()) {}

  void play() {
    start_holders();
    for (int count = 0; count < waiters_in_a_scene; ++count) {
      ChaosCaller& waiter = start_command(100ms);
      await("a waiter to join the queue", [&] { return contains(waiter.err(), "in the queue"); });
    }
    pass(SeenTime(random_() % renewal_period.count()));
    kill_victim();
    make_call();
    let_work_end();
    await("every caller to end", [this] { return all_ended_ && !(call_ && call_->running()); });
    check_outcomes();
  }

  /// The jobs are still there, since a job's end kills whatever got away and would hide an overlap.
  SceneReport report() {
    History history{.lease = short_lease};
    for (int number = 0; const JobCaller& job : jobs_) {
      tell(fmt::format("Caller {}, a job", ++number), job.result());
      if (auto hold = job.work().hold(number)) history.holds.emplace_back(*hold).borrowed_key = key_;
    }
    for (ChaosCaller& caller : commands_) {
      tell(fmt::format("Caller {}", caller.number()), so_far(caller));
      if (auto hold = caller.hold()) history.holds.push_back(*hold);
    }
    if (call_) tell("The call from elsewhere", so_far(*call_));
    for (const SeenHold& hold : history.holds) report_.transcript += describe_hold(hold);
    report_.holds = history.holds.size();
    report_.findings = concat(broken_promises(history), report_.findings);
    return report_;
  }

  void note_finding(const std::string& finding) { report_.findings.push_back(finding); }

private:
  bool one_in(unsigned count) { return random_() % count == 0; }

  LockClient next_client() { return LockClient(urls_[next_url_++ % urls_.size()]); }

  /// Holdfast does not need a witness, and a keeper replaces its job's guard.
  bool is_harmless() const {
    if (plan_.call != Call::nothing) return false;
    return plan_.victim == Victim::witness ||
           (plan_.victim == Victim::guard && plan_.jobs == std::vector{JobForm::job_long});
  }

  void start_holders() {
    if (plan_.jobs.empty() || plan_.victim == Victim::waiting_step) {
      const TracedWork& work = start_command(std::nullopt).work();
      await("the command to start", [&] { return work.is_in_full_swing(); });
      works_.push_back(&work);
    }
    if (plan_.borrow) key_ = next_client().acquire({"--expires=5m", name_});
    Values inputs{plan_.borrow ? Values::value_type{"key", key_} : Values::value_type{"name", name_}};
    for (const JobForm form : plan_.jobs) {
      inputs["store"] = next_client().store_url();
      // The post of a green job stops nothing, so only a script may leave descendants behind.
      const WorkPlan work{.ignores_term = one_in(2), .leaves_descendants = form == JobForm::script};
      const JobCaller& job = jobs_.emplace_back(form, inputs, work);
      if (plan_.victim == Victim::waiting_step) {
        await("the job to join the queue", [&] { return job.is_queued(); });
      } else {
        await("the job's work to start", [&] { return job.work().is_in_full_swing(); });
        works_.push_back(&job.work());
      }
    }
  }

  ChaosCaller& start_command(std::optional<SeenTime> length) {
    return commands_.emplace_back(
        next_client(), CallerPlan{.number = static_cast<int>(plan_.jobs.size() + commands_.size()) + 1,
                                  .arguments = {"--timeout=50s", name_},
                                  .work = {.ignores_term = one_in(2)},
                                  .length = length});
  }

  std::optional<ProcessEntry> find_victim() const {
    switch (plan_.victim) {
      case Victim::guard:
        return jobs_.empty() ? works_.front()->guard() : jobs_.front().guard();
      case Victim::witness:
        return works_.front()->witness();
      case Victim::keeper:
        return jobs_.front().keeper();
      default:
        return jobs_.empty() ? read_process(commands_.front().pid()) : jobs_.front().step_process();
    }
  }

  void kill_victim() {
    if (plan_.victim == Victim::nobody) return;
    const auto victim = find_victim();
    if (!kill_alone(victim)) throw std::runtime_error("The victim was gone before the strike.");
    note_strike("KILL to " + describe(*victim));
    if (plan_.victim != Victim::guard || plan_.call == Call::nothing) return;
    await("a new guard", [&] { return find_victim().value_or(*victim).id != victim->id; });
  }

  void make_call() {
    if (plan_.call == Call::nothing) return;
    const Words call =
        plan_.call == Call::release ? Words{"release", key_} : Words{"unlock", name_, "--force"};
    call_.emplace(next_client().command(call));
    note_strike(call.front());
  }

  void note_strike(const std::string& what) {
    ++report_.strikes;
    report_.transcript += fmt::format("{} at {}\n", what, seen_now().count());
  }

  /// Work that would end by itself shows nothing of whether it is stopped.
  void let_work_end() {
    if (is_harmless()) {
      // By then a lease that was no longer renewed would have ended.
      pass(short_lease);
    } else if (plan_.victim != Victim::waiting_step) {
      await("the work to stop",
            [this, end = seen_now() + longest_work_after_strike] { return all_ended_ || seen_now() >= end; });
    }
    for (const TracedWork* work : works_) work->finish();
  }

  void check_outcomes() {
    for (const JobCaller& job : jobs_) {
      const bool went_on = job.work().has_ended_cleanly();
      if (is_harmless() && (!went_on || job.result().exit_code != 0))
        note_finding("A strike that should change nothing failed the job.");
      if (!is_harmless() && went_on) note_finding("A job's work was never stopped.");
      if (!is_harmless() && job.result().exit_code == 0) note_finding("A job that was struck stayed green.");
    }
    for (ChaosCaller& caller : commands_) {
      const bool is_struck = jobs_.empty() && &caller == &commands_.front() && !is_harmless();
      const int code = caller.wait().exit_code;
      const bool went_on = caller.work().has_ended_cleanly();
      if (is_struck ? went_on || code == 0 : !went_on || code != 0) {
        note_finding(fmt::format("Caller {} exited {}, and its work {}.", caller.number(), code,
                                 went_on ? "ran to its end" : "was not done"));
      }
    }
    if (call_ && call_->wait().exit_code != 0) note_finding("The call from elsewhere failed.");
  }

  /// Keeps every caller going meanwhile.
  void await(std::string_view event, const std::function<bool()>& happened) {
    const auto step = [&] {
      all_ended_ = true;
      for (JobCaller& job : jobs_) all_ended_ = job.advance() && all_ended_;
      for (ChaosCaller& caller : commands_) all_ended_ = caller.advance() && all_ended_;
      return happened();
    };
    if (!eventually(step)) throw std::runtime_error(fmt::format("Waited in vain for {}.", event));
  }

  void pass(SeenTime length) {
    await("time to pass", [end = seen_now() + length] { return seen_now() >= end; });
  }

  static Finished so_far(Process& process) {
    return process.running() ? Finished{-1, process.out(), process.err()} : process.wait();
  }

  void tell(const std::string& who, const Finished& ended) {
    report_.transcript += fmt::format("{} exited {}\n{}{}", who, ended.exit_code, ended.out, ended.err);
  }

  const ScenePlan& plan_;
  const Words& urls_;
  std::string name_;
  std::mt19937_64 random_;
  std::size_t next_url_;
  /// Empty unless the jobs borrow.
  std::string key_;
  std::list<JobCaller> jobs_;
  std::list<ChaosCaller> commands_;
  /// The work that is going on when the strike comes.
  std::vector<const TracedWork*> works_;
  std::optional<Process> call_;
  bool all_ended_ = false;
  SceneReport report_;
};

}  // namespace

SceneReport play_scene(const ScenePlan& plan, const Words& urls, const std::string& name,
                       std::uint64_t seed) {
  Scene scene(plan, urls, name, seed);
  try {
    scene.play();
  } catch (const std::exception& error) {
    scene.note_finding(error.what());
  }
  return scene.report();
}

}  // namespace holdfast::testing
