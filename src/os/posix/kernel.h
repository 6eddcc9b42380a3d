// What the code in this folder needs beyond POSIX. Each kernel has a folder that supplies it.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/tasks.h"
#include "os/posix/descriptor.h"
#include "os/process_table.h"

namespace holdfast {

std::unique_ptr<Flag> new_system_flag();

/// Both ends close on exec.
std::pair<Descriptor, Descriptor> new_socket_pair();

/// A path by which this executable can be started again, even if its file has been replaced since.
std::string own_executable();

/// Sets the name that `ps` shows and `pkill` matches.
void name_this_process(const std::string& name);

/// While this is on, a descendant whose parent has ended becomes this process's child.
void adopt_orphans(bool adopt);

/// For a forked child: has the kernel kill it when its parent ends.
void die_with_parent();

/// This process's children, with those that have ended and are not reaped. It works where the process table
/// cannot be read, and then their programs and start times are unknown.
std::vector<ProcessEntry> list_children();

/// These are false where the process table cannot be read.
bool ignores_signal(pid_t id, int signal);
bool reads_null_device(pid_t id);

/// An event that is set once for each time that a child has changed. SIGCHLD must be blocked.
std::unique_ptr<Event> watch_children();

}  // namespace holdfast
