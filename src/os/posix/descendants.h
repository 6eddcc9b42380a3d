#pragma once

#include <set>
#include <vector>

#include "os/process_table.h"

namespace holdfast {

/// Those of `processes` that are under `ancestors`, with parents before their children.
std::vector<ProcessEntry> descendants_among(const std::vector<ProcessEntry>& processes,
                                            std::set<int> ancestors);

}  // namespace holdfast
