// Runs the production lock code through the scenario that a seed draws.
#pragma once

#include <functional>

#include "simulation/scenario.h"

namespace holdfast::testing {

struct Findings {
  std::vector<std::string> violations;
  std::vector<ClientFate> fates;
  int stopped_borrowers;
};

using BreakTheStore = std::function<void(StoreBehaviour&)>;

Findings play(Scenario (*draw)(SeededRandom&), std::int64_t seed, const BreakTheStore& break_the_store = {});

/// Plays each seed and shows its findings to `count`. A broken promise fails the test, and the tenth ends it.
void expect_no_seed_breaks_a_promise(Scenario (*draw)(SeededRandom&), std::int64_t usual_seeds,
                                     const std::function<void(const Findings&)>& count);

bool breaks(const Findings& findings, const std::string& promise);

/// Whether some seed breaks that promise when the callers see every record as `distort` leaves it.
bool is_caught(Scenario (*draw)(SeededRandom&), const std::string& promise, void (*distort)(Record&));

}  // namespace holdfast::testing
