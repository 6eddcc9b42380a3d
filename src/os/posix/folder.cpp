#include "os/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <tuple>

#include "base/limits.h"
#include "base/text.h"
#include "os/posix/descriptor.h"
#include "os/posix/folder_writers.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// A writer that has taken longer than this is probably frozen.
constexpr Duration longest_write = 500ms;

Error file_failure(std::string_view action, const std::string& path) {
  const int cause = errno;
  const auto failure = [&](Fault fault, const char* fix) {
    const auto what = fmt::format("{} {}", action, printable(path));
    errno = cause;
    return system_failure(fault, what, fix);
  };
  switch (cause) {
    case EACCES:
    case EPERM:
    case EROFS:
      return failure(
          Fault::denied,
          "Choose a folder that you may write to. Users who share one all need that right, and it "
          "must not have the sticky bit, as /tmp has: use a folder inside it, with mode 2770 or 777.");
    case ENOSPC:
    case EDQUOT:
      return failure(Fault::unreachable, "Free some space there. The record is as it was.");
    case EFBIG:
      return failure(Fault::unreachable, "Allow files more space (ulimit -f). The record is as it was.");
    case EIO:
    case EMFILE:
    case ENFILE:
    case ENOMEM:
      return failure(Fault::unreachable, "Check this machine's disk and limits, then try again.");
    default:
      return failure(Fault::unusable,
                     "The store must be a folder on a local disk, with records as plain files.");
  }
}

/// Another user of the folder may have put anything there, so this neither follows a link nor waits on a
/// pipe.
Descriptor open_to_read(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
}

struct stat status_of(const Descriptor& file, const std::string& path) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0) throw file_failure("examine", path);
  return status;
}

/// The version includes a hash of the bytes, because inodes are reused and file times are coarse.
std::string file_version(const struct stat& status, std::string_view bytes) {
  return fmt::format("{}-{}.{}-{:x}", status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     std::hash<std::string_view>{}(bytes));
}

/// Returns false on failure, with `errno` set. A folder that root creates inside another user's folder is
/// given to that user. Otherwise one call under `sudo` would leave the user unable to lock there.
bool create_folders(const std::filesystem::path& path) {
  std::filesystem::path made;
  for (const auto& part : path) {
    struct stat parent{};
    const bool gives_away = geteuid() == 0 && stat(made.c_str(), &parent) == 0 && parent.st_uid != 0;
    made /= part;
    if (access(made.c_str(), F_OK) == 0) continue;
    if (mkdir(made.c_str(), 0777) != 0) {
      if (errno == EEXIST) continue;
      return false;
    }
    // A failure is ignored, since some file systems have no owners.
    if (gives_away) std::ignore = lchown(made.c_str(), parent.st_uid, parent.st_gid);
  }
  return true;
}

Descriptor open_or_create_folder(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0 && !create_folders(path)) throw file_failure("create the folder", path);
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) throw file_failure("open", path);
  return folder;
}

/// Locks `path` until the returned descriptor is closed, or gives up after a short wait. Safety does not rest
/// on this lock. It only saves rival writers from flushing in vain and from deleting each other's files.
Descriptor wait_for_other_writers(const std::string& path, Clock& clock, Instant deadline) {
  Descriptor file = open_to_read(path);
  const Instant start = clock.now();
  const Instant give_up = start + std::min(longest_write, (deadline - start) / 2);
  while (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && clock.now() < give_up)
    clock.sleep_until(clock.now() + 1ms, {});
  return file;
}

/// A new file that is removed again unless it has been renamed.
class StagedFile {
public:
  explicit StagedFile(std::string path)
      : path_(std::move(path)), file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    if (!file_) throw file_failure("create", path_);
  }
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() { unlink(path_.c_str()); }

  [[nodiscard]] const std::string& path() const { return path_; }

  void share_with_writers_of(const std::string& folder) const {
    if (!holdfast::share_with_writers_of(folder, file_)) throw file_failure("examine", folder);
  }

  /// Writes and flushes `bytes`, and returns the file's version.
  [[nodiscard]] std::string fill(std::string_view bytes) const {
    if (!write_all(file_.get(), bytes) || fdatasync(file_.get()) != 0) throw file_failure("write", path_);
    return file_version(status_of(file_, path_), bytes);
  }

  /// Returns false if a rival writer has deleted the file.
  [[nodiscard]] bool rename_to(const std::string& target) const {
    if (std::rename(path_.c_str(), target.c_str()) == 0) return true;
    if (errno == ENOENT) return false;
    throw file_failure("replace", target);
  }

private:
  std::string path_;
  Descriptor file_;
};

}  // namespace

std::string Folder::path_of(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

std::vector<std::string> Folder::names() const {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(path_.c_str()), closedir);
  if (!listing && errno == ENOENT) return {};
  if (!listing) throw file_failure("list", path_);
  std::vector<std::string> found;
  for (;;) {
    errno = 0;
    const dirent* entry = readdir(listing.get());
    if (entry == nullptr) break;
    found.emplace_back(entry->d_name);
  }
  if (errno != 0) throw file_failure("list", path_);
  return found;
}

std::optional<FileContent> Folder::read(const std::string& name) const {
  const auto path = path_of(name);
  const Descriptor file = open_to_read(path);
  if (!file && errno == ENOENT) return std::nullopt;
  auto bytes = file ? read_all(file.get(), limits::record_bytes) : std::nullopt;
  if (!bytes) throw file_failure("read", path);
  if (bytes->size() > limits::record_bytes) {
    throw Error(Fault::unusable,
                fmt::format("{} is over the limit of {} MiB for a record.", printable(path),
                            limits::record_bytes >> 20),
                "Holdfast did not write it. Move it away, or use another name.");
  }
  auto version = file_version(status_of(file, path), *bytes);
  return FileContent{std::move(*bytes), std::move(version)};
}

std::optional<std::string> Folder::replace(const std::string& name, std::string_view bytes,
                                           const std::string& seen, Instant deadline) const {
  const Descriptor folder = open_or_create_folder(path_);
  const auto target = path_of(name);
  const Descriptor writers_lock =
      wait_for_other_writers(seen.empty() ? path_of(".") : target, runtime_.clock, deadline);
  if (!has_version(name, seen)) return std::nullopt;

  const StagedFile staged(fmt::format("{}{}{:016x}", target, staged_mark, runtime_.random.next()));
  staged.share_with_writers_of(path_);
  auto version = staged.fill(bytes);
  revoke_rivals(name, staged.path());
  if (!has_version(name, seen) || !staged.rename_to(target)) return std::nullopt;

  // Otherwise a power cut could undo the rename, and a fence would be given out twice.
  if (fsync(folder.get()) != 0 && errno != EINVAL) {
    throw system_failure(Fault::unreachable, "flush the store's folder",
                         "Check the disk of " + printable(path_));
  }
  return version;
}

bool Folder::has_version(const std::string& name, const std::string& version) const {
  const auto content = read(name);
  return content ? content->version == version : version.empty();
}

// This also removes the staged files of writers that were killed.
void Folder::revoke_rivals(const std::string& name, const std::string& own_path) const {
  const auto prefix = name + std::string(staged_mark);
  for (const auto& other : names()) {
    if (!other.starts_with(prefix)) continue;
    const auto path = path_of(other);
    if (path != own_path && unlink(path.c_str()) != 0 && errno != ENOENT) throw file_failure("remove", path);
  }
}

}  // namespace holdfast
