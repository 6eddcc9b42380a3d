#pragma once

#include <optional>
#include <string>

#include "once/election.h"
#include "once/shared_paths.h"
#include "options/options.h"

namespace holdfast {

/// The options of the run-once Action and of `holdfast once`, checked, and with their defaults.
struct OnceSettings {
  /// Its key has no blanks around it.
  Candidate candidate;
  std::optional<Duration> timeout;
  /// Of the lock on a record store.
  std::optional<Duration> lease;
  /// How long a success stands, counted from its start.
  std::optional<Duration> lifetime;
  SharedPaths paths;
};

OnceSettings read_once_settings(const Options& options, const std::string& key);

}  // namespace holdfast
