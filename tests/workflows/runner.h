// A stand-in for GitHub's runner, for what `act` does otherwise: the order of posts, and cancellation.
//   Job job;
//   Step& lock = job.uses(root_action, {{"store", url}});
//   BOOST_TEST(lock.run().exited(0));
//   BOOST_TEST(job.finish().exited(0));
#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/process.h"
#include "workflows/action_files.h"

namespace holdfast::testing {

using Values = std::map<std::string, std::string>;

/// `more` wins over `first`.
Values merged(const Values& first, Values more);

class Job;

class Step {
public:
  Step(Job& job, const std::string& action, Values with);
  /// Like the runner at the end of a job, it kills a keeper that is still there.
  ~Step();
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;

  /// Runs main to its end.
  Finished run();

  /// Starts main. One of the next three then ends the step.
  Process& start();
  Finished wait();
  /// INT, then TERM, then KILL, each only to the step's own process.
  Finished cancel();
  /// As in a job container, where signals do not arrive: the step is over, and main lives on.
  void move_on();

  Finished run_stage(const std::string& stage);
  pid_t keeper_pid() const { return std::stoi(state.at("keeper-pid")); }

  /// The `with:` of the step, which is read again for each stage.
  Values inputs;
  Values outputs;
  Values state;
  /// What pre printed.
  Finished pre;

private:
  friend class Job;

  Process& start_stage(const std::string& stage);
  EnvChanges stage_environment() const;
  void register_post();

  Job& job_;
  std::string action_;
  ActionDefinition definition_;
  bool post_registered_ = false;
  /// One of each for every stage that has been started.
  std::list<ScratchDir> files_;
  std::list<Process> processes_;
};

class Job {
public:
  Job();

  /// Adds a step, and runs its pre.
  Step& uses(const std::string& action, Values with);

  /// A step that works like aws-actions/configure-aws-credentials: its post blanks the AWS variables.
  void configure_aws_credentials();

  /// Runs the posts, the last registered first. Gives all their output, and the first failure's exit code.
  Finished finish();

  EnvChanges env;
  std::filesystem::path actions = staged_release();
  /// The words in front of an entry file.
  Words node{"node"};
  ScratchDir workspace;
  ScratchDir temp;
  std::string summary;

private:
  friend class Step;

  std::list<Step> steps_;
  std::vector<std::function<Finished()>> posts_;
};

/// The lines of `log` that the runner would obey, other than warnings and errors.
std::string obeyed_commands(const std::string& log);

}  // namespace holdfast::testing
