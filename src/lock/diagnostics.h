// What a store can find out about itself for `holdfast check`, beside the checks that fit every store.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/deadline.h"

namespace holdfast {

/// The only name that a check reads or writes.
inline constexpr const char* scratch_name = "holdfast-self-check";

struct Probe {
  /// What it means when `run` throws.
  enum class Need {
    /// Nothing after it can work.
    essential,
    /// Locks cannot work, but the next probe can still tell something.
    required,
    /// Only a warning.
    advisable,
  };

  std::string topic;
  Need need;
  /// One attempt. It says what it found.
  std::function<std::string(Deadline)> run;
};

/// Any part may be empty.
struct Diagnostics {
  /// Who the caller is to the store.
  std::vector<Probe> identity;
  /// For `--create`.
  std::vector<Probe> creation;
  /// Each permission that locks need, with or without a classic half.
  std::function<std::vector<Probe>(bool has_classic)> permissions;
  /// What is known only after the scratch lock has been taken and released.
  std::vector<Probe> observations;
};

}  // namespace holdfast
