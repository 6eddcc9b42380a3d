// Runs a workflow, in yaml/ or by its full path, under nektos/act, where `acme/holdfast@v2` is the staged
// release.
#pragma once

#include <string>

#include "support/needs.h"
#include "support/process.h"

namespace holdfast::testing {

/// Also requires the network namespace that `loopback-only` makes.
Need needs_act();

/// The workflow's steps see HOLDFAST_STORE, and HOLDFAST for the binary. They write what happened to
/// $SCRATCH/trace, since `act` reports passing jobs as failed once another has failed.
class Act {
public:
  enum class Actions {
    /// `acme/vpn@v1` is then there too.
    from_folders,
    /// As users have it. Before each step, act copies the clone over the job's files without removing them.
    from_clone,
  };

  /// `arguments` are more for act, such as the event.
  Act(const std::string& workflow, const std::string& store, const EnvChanges& env = {},
      Actions actions = Actions::from_folders, const Words& arguments = {});

  Process& process() { return process_; }
  const ScratchDir& scratch() const { return scratch_; }

  /// Requires that the workflow succeeds, and gives its trace.
  Words trace();

private:
  ScratchDir home_;
  ScratchDir scratch_;
  Process process_;
};

}  // namespace holdfast::testing
