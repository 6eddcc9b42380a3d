#pragma once

#include <fmt/core.h>

#include <stdexcept>

#include "base/error.h"

namespace holdfast::testing {

inline void expect(bool holds, const char* property) {
  if (!holds) throw std::logic_error(fmt::format("It is not so that {}.", property));
}

/// For reading back what we wrote ourselves, where a refusal is no longer a fair answer.
template <typename Read>
auto read_back(Read read) {
  try {
    return read();
  } catch (const Error& error) {
    throw std::logic_error(fmt::format("What was written is refused: {}", error.what()));
  }
}

}  // namespace holdfast::testing
