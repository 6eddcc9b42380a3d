#include "os/posix/folder_writers.h"

#include <sys/stat.h>
#include <unistd.h>

#include <tuple>

namespace holdfast {

bool share_with_writers_of(const std::string& folder, const Descriptor& file) {
  struct stat of_folder{};
  struct stat of_file{};
  if (stat(folder.c_str(), &of_folder) != 0 || fstat(file.get(), &of_file) != 0) return false;
  // Each read permission is the bit above the matching write permission.
  const auto readers = static_cast<mode_t>((of_folder.st_mode & (S_IWGRP | S_IWOTH)) << 1);
  // Failures are ignored, since some file systems have no owners or modes. If that leaves another user
  // unable to read the file, that user gets the error.
  std::ignore = fchown(file.get(), geteuid() == 0 ? of_folder.st_uid : geteuid(), of_folder.st_gid);
  fchmod(file.get(), (of_file.st_mode & 0666) | readers);
  return true;
}

}  // namespace holdfast
