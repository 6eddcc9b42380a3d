// A console is how Windows tells programs to stop: Ctrl-C reaches all that are attached to it, and no others.
#pragma once

#include <set>

namespace holdfast {

/// Whether a person may be at this process's console. A command then has to share that.
bool has_terminal();

/// The ids of the processes on this process's console.
std::set<int> processes_on_console();

/// For a helper, which has no console. It then stays on that process's, and is deaf to what is sent there.
void join_console_of(int process);

}  // namespace holdfast
