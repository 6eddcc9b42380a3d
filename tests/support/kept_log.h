#pragma once

#include <string>

#include "os/system.h"

namespace holdfast::testing {

/// Keeps every message, debug ones too, for code that a test calls directly. One for each thread.
struct KeptLog : Log {
  void write(Level /*level*/, std::string_view message) override { text.append(message).append("\n"); }
  [[nodiscard]] bool verbose() const override { return true; }

  std::string text;
  Runtime runtime = real_runtime(*this);
};

}  // namespace holdfast::testing
