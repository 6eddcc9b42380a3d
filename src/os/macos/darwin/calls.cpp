// The single calls and constants in which macOS differs from Linux.
#include <crt_externs.h>
#include <fcntl.h>
#include <mach-o/dyld.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "os/posix/kernel.h"

namespace holdfast {

// This is `mach_continuous_time`. CLOCK_MONOTONIC is worked out from the calendar clock and the time of boot.
clockid_t clock_that_counts_sleep() { return CLOCK_MONOTONIC_RAW; }

bool peer_is_this_user(const Descriptor& socket) {
  uid_t user = 0;
  gid_t group = 0;
  return getpeereid(socket.get(), &user, &group) == 0 && user == geteuid();
}

// `fsync` leaves the bytes in the drive's cache, but some file systems have nothing else.
bool flush_file(const Descriptor& file) {
  if (fcntl(file.get(), F_FULLFSYNC) == 0) return true;
  return errno != EIO && errno != ENOSPC && fsync(file.get()) == 0;
}

bool flush_folder(const Descriptor& folder) { return flush_file(folder); }

timespec time_of_last_change(const struct stat& file) { return file.st_mtimespec; }

gid_t group_of_new_files(const struct stat& folder) { return folder.st_gid; }

int keepalive_idle_option() { return TCP_KEEPALIVE; }

// Ctrl-T sends INFO.
std::vector<int> own_harmless_signals() { return {SIGINFO, SIGIO}; }

short flags_against_leaks() { return POSIX_SPAWN_CLOEXEC_DEFAULT; }

char** own_environment() { return *_NSGetEnviron(); }

// Holdfast never changes its folder, so a relative path is still good.
std::string own_executable() {
  std::uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::string started_by(size, '\0');
  _NSGetExecutablePath(started_by.data(), &size);
  std::array<char, PATH_MAX> resolved{};
  return realpath(started_by.c_str(), resolved.data()) != nullptr ? resolved.data() : started_by.c_str();
}

// A process cannot change its name, so `read_process` takes a helper's from its arguments.
void name_this_process(const std::string& /*name*/) {}

}  // namespace holdfast
