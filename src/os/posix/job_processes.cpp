// The questions about a job's processes that have the same answer for every process on Unix.
#include "os/process_table.h"

namespace holdfast {

// A session or a group is no proof, since a runner shares those with its other jobs.
void watch_for_orphans_of(int /*ancestor*/) {}

bool is_watched_orphan(const ProcessEntry& /*process*/) { return false; }

bool can_be_asked_to_stop(const ProcessEntry& /*process*/) { return true; }

}  // namespace holdfast
