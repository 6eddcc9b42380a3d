#include "os/macos/socket_folder.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "os/system.h"

namespace holdfast {

std::string socket_folder() { return fmt::format("/var/tmp/holdfast-{}", geteuid()); }

bool is_private_folder(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

void require_private_folder(const std::string& path) {
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    throw system_failure(Fault::unusable, "create the folder " + path,
                         "Holdfast's processes reach each other through sockets there.");
  }
  if (is_private_folder(path)) return;
  throw Error(Fault::unusable,
              fmt::format("{} is not a folder that belongs to this user and is closed to others.", path),
              "Holdfast's processes reach each other through sockets there. Remove it, and try again.");
}

}  // namespace holdfast
