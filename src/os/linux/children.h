#pragma once

#include <vector>

#include "os/process_table.h"

namespace holdfast {

/// This process's children, with those that have ended and are not reaped. It works where the process table
/// cannot be read, and then their programs and start times are unknown.
std::vector<ProcessEntry> list_children();

}  // namespace holdfast
