#pragma once

#include <cstdlib>

#include "support/process.h"

namespace holdfast::testing {

/// Changes the test's own environment while it lives.
class ChangedEnvironment {
public:
  explicit ChangedEnvironment(const EnvChanges& changes) {
    for (const auto& [name, value] : changes) {
      const char* before = std::getenv(name.c_str());
      originals_[name] = before != nullptr ? std::optional<std::string>(before) : std::nullopt;
    }
    apply(changes);
  }
  ChangedEnvironment(const ChangedEnvironment&) = delete;
  ChangedEnvironment& operator=(const ChangedEnvironment&) = delete;
  ~ChangedEnvironment() { apply(originals_); }

private:
  static void apply(const EnvChanges& changes) {
    for (const auto& [name, value] : changes)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  EnvChanges originals_;
};

}  // namespace holdfast::testing
