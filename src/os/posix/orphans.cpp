#include "os/process_table.h"

namespace holdfast {

// A session or a group is no proof, since a runner shares those with its other jobs.
bool is_orphan_under(const ProcessEntry& /*process*/, int /*ancestor*/) { return false; }

}  // namespace holdfast
