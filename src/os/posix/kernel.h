// What the code in this folder needs, and Linux and macOS do in different ways.
#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <csignal>
#include <ctime>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/tasks.h"
#include "os/posix/descriptor.h"
#include "os/process_table.h"

namespace holdfast {

// The first part comes from os/linux/ or os/macos/. The latter is plain POSIX, and so also runs on Linux.

std::unique_ptr<Flag> new_system_flag();

/// As `pipe`, but both ends close on exec.
bool open_pipe(int* ends);

/// Both ends close on exec.
std::pair<Descriptor, Descriptor> new_socket_pair();

/// The numbers below `limit` that are open descriptors.
std::vector<int> open_descriptors_below(int limit);

/// How many more files Holdfast must be able to open to guard a command on a store with one connection.
std::size_t spare_files_for_a_lock();

/// Where a signal that has been caught came from.
enum class SignalSource {
  /// Another process or the terminal.
  outside,
  /// A child's change, or this process's own call, such as a write to a broken pipe.
  itself,
  /// A fault in this process's own code.
  crash
};

/// A signal handler may call it.
SignalSource source_of(const siginfo_t& signal);

/// An event that is set whenever a child has changed. SIGCHLD must be blocked, and there must be no other
/// thread. A process has one at a time.
std::unique_ptr<Event> watch_children();

// The second part needs the kernel itself. It comes from os/linux/kernel/ or os/macos/darwin/.

/// A monotonic clock that goes on while the machine sleeps.
clockid_t clock_that_counts_sleep();

/// Whether the other end of a local socket is a process of this user.
bool peer_is_this_user(const Descriptor& socket);

/// These wait until a file's bytes, or a folder's entries, would survive a power cut. False on failure.
bool flush_file(const Descriptor& file);
bool flush_folder(const Descriptor& folder);

timespec time_of_last_change(const struct stat& file);
gid_t group_of_new_files(const struct stat& folder);

/// The socket option for the time until the first keepalive.
int keepalive_idle_option();

/// The signals that are not in POSIX and do nothing by default.
std::vector<int> own_harmless_signals();

/// The `posix_spawn` flags that keep a child from inheriting what another thread has only just opened.
short flags_against_leaks();

char** own_environment();

/// A path by which this executable can be started again. On Linux it works even if the file has been
/// replaced since.
std::string own_executable();

/// Makes `name`, which is this process's first argument, its `ProcessEntry::program`.
void name_this_process(const std::string& name);

/// The ids of all processes. This is much quicker than `list_processes`.
std::vector<int> listed_process_ids();

/// All processes, if the kernel has a quicker way to give them than one by one. Otherwise none.
std::vector<ProcessEntry> read_processes_at_once();

/// These are false where the process table cannot be read.
bool ignores_signal(pid_t id, int signal);
bool reads_null_device(pid_t id);

/// A number that tells one pipe from another, and is the same in all copies of a descriptor. Nothing if the
/// descriptor is no pipe, or the process is another user's.
std::optional<std::uint64_t> pipe_at(pid_t id, int descriptor);

/// The `start_time` of the parent that a process had when it last changed its program, or else when it was
/// forked. Nothing unless the kernel keeps that, and no two processes have the same `start_time`.
std::optional<std::int64_t> start_time_of_earlier_parent(pid_t id);

}  // namespace holdfast
