// A job has a process and all that descends from it. None of them can leave, and all are killed when the last
// handle to the job is closed.
#pragma once

#include <vector>

#include "os/windows/win32.h"

namespace holdfast {

Handle new_job();

/// The ids of those that have not ended.
std::vector<int> processes_in(const Handle& job);

/// Returns once they are all gone.
void kill_job(const Handle& job);

/// Lets what is still in the job outlive its handles.
void spare_job(const Handle& job);

}  // namespace holdfast
