#pragma once

#include "support/needs.h"
#include "support/process.h"

namespace holdfast::testing {

/// Skips the case for a static executable, in CI too: faketime works through the dynamic loader.
Need needs_wrong_clock();

/// Variables that move a program's wall clock, and no other, by `offset`, such as "-2s".
EnvChanges wrong_clock(const std::string& offset);

}  // namespace holdfast::testing
