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

bool breaks(const Findings& findings, const std::string& promise);

}  // namespace holdfast::testing
