// For the cases that also run on the Windows binary, where there is no sh.
#pragma once

#include "support/process.h"

namespace holdfast::testing {

/// Has sh run `script`. On Windows it is the job `name` of tests/windows/programs/work.cpp, which does the
/// same.
Words work_of(const std::string& name, const std::string& script, const Words& arguments = {});

/// TERM, or for the Windows binary INT, which wine turns into Ctrl-C.
int cancelling_signal();

}  // namespace holdfast::testing
