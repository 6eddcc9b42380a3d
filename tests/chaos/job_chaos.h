// Strikes at the processes of jobs, and at the keys that jobs work under. Several scenes are played at once.
#pragma once

#include "support/needs.h"
#include "support/process.h"

namespace holdfast::testing {

/// Holdfast stops a job's processes here, so without a PID namespace the case is skipped, in CI too.
Need needs_pid_namespace();

/// Plays every scene once, and then again for HOLDFAST_TEST_CHAOS_SECONDS, as HOLDFAST_TEST_FIRST_SEED deals
/// them. `urls` all lead to one store, and the callers take them in turn.
boost::test_tools::assertion_result jobs_survive_chaos(const Words& urls);

}  // namespace holdfast::testing
