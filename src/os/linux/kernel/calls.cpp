// The single calls and constants in which Linux differs from macOS.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/posix/kernel.h"

namespace holdfast {

clockid_t clock_that_counts_sleep() { return CLOCK_BOOTTIME; }

bool peer_is_this_user(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

bool flush_file(const Descriptor& file) { return fdatasync(file.get()) == 0; }

bool flush_folder(const Descriptor& folder) { return fsync(folder.get()) == 0; }

timespec time_of_last_change(const struct stat& file) { return file.st_mtim; }

gid_t group_of_new_files(const struct stat& folder) {
  return (folder.st_mode & S_ISGID) != 0 ? folder.st_gid : getegid();
}

int keepalive_idle_option() { return TCP_KEEPIDLE; }

std::vector<int> own_harmless_signals() { return {}; }

// A descriptor closes on exec from the moment that it is opened.
short flags_against_leaks() { return 0; }

char** own_environment() { return environ; }

std::string own_executable() {
  constexpr const char* own_link = "/proc/self/exe";
  // Holdfast never changes its folder, so the path that it was started by is still good where /proc is not.
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives that path's address as a number.
  return access(own_link, X_OK) == 0 ? own_link : reinterpret_cast<const char*>(getauxval(AT_EXECFN));
}

// This is also the name that `ps` shows and `pkill` matches.
void name_this_process(const std::string& name) { prctl(PR_SET_NAME, name.c_str()); }

}  // namespace holdfast
