#include "os/full_disk.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

#include "base/text.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// Where the file system is mounted that has `path`, or would have it.
std::string mount_point_of(const std::string& path) {
  std::error_code failure;
  std::filesystem::path top = std::filesystem::weakly_canonical(path, failure);
  if (failure) top = path;
  std::optional<dev_t> device;
  for (auto folder = top; folder.has_relative_path();) {
    folder = folder.parent_path();
    struct stat status{};
    if (stat(folder.c_str(), &status) != 0) continue;
    if (device && status.st_dev != *device) break;
    device = status.st_dev;
    top = folder;
  }
  return top.string();
}

}  // namespace

std::optional<Error> failure_for_lack_of_space(std::string_view verb, const std::string& path) {
  const int cause = errno;
  if (cause != ENOSPC && cause != EDQUOT && cause != EFBIG) return std::nullopt;
  const std::string disk = printable(mount_point_of(path));
  std::string fix = fmt::format("The disk that is mounted at {} is full. Free some space there.", disk);
  if (cause == EDQUOT)
    fix = fmt::format("This user's quota on the disk at {} is used up. Free some space there.", disk);
  if (cause == EFBIG) fix = "Allow files more space (ulimit -f).";
  const auto action = fmt::format("{} {}", verb, printable(path));
  errno = cause;
  return system_failure(Fault::no_space, action, fix + " Nothing was written.");
}

}  // namespace holdfast
