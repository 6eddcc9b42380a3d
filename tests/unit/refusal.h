#pragma once

#include <functional>
#include <string>

#include "base/error.h"

namespace holdfast::testing {

/// The message of the error that `work` throws, or a note that it threw none or one of another kind.
inline std::string refusal_of(const std::function<void()>& work, Fault expected = Fault::usage) {
  try {
    work();
  } catch (const Error& error) {
    return error.fault() == expected ? error.what() : "(another kind of fault)";
  }
  return "(accepted)";
}

}  // namespace holdfast::testing
