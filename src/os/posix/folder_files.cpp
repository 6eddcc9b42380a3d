#include "os/folder_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <tuple>

#include "os/posix/descriptor.h"
#include "os/posix/folder_writers.h"
#include "os/posix/kernel.h"

namespace holdfast {
namespace {

Descriptor open_to_read(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
}

Descriptor create_new(const std::string& path) {
  return Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

std::string origin_of(const Descriptor& file, const std::string& path) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0) throw folder_failure("examine", path);
  const timespec changed = time_of_last_change(status);
  return fmt::format("{}-{}.{}", status.st_ino, changed.tv_sec, changed.tv_nsec);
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
  if (access(path.c_str(), F_OK) != 0 && !create_folders(path))
    throw folder_failure("create the folder", path);
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) throw folder_failure("open", path);
  return folder;
}

class OpenStagedFile final : public StagedFile {
public:
  OpenStagedFile(std::string folder, std::string path)
      : folder_(std::move(folder)), path_(std::move(path)), file_(create_new(path_)) {
    if (!file_) throw folder_failure("create", path_);
  }
  OpenStagedFile(const OpenStagedFile&) = delete;
  OpenStagedFile& operator=(const OpenStagedFile&) = delete;
  ~OpenStagedFile() override { unlink(path_.c_str()); }

  std::string fill(std::string_view bytes) override {
    if (!share_with_writers_of(folder_, file_)) throw folder_failure("examine", folder_);
    if (!write_all(file_.get(), bytes) || !flush_file(file_)) throw folder_failure("write", path_);
    return origin_of(file_, path_);
  }

  bool rename_to(const std::string& target) override {
    if (std::rename(path_.c_str(), target.c_str()) == 0) return true;
    if (errno == ENOENT) return false;
    throw folder_failure("replace", target);
  }

private:
  std::string folder_;
  std::string path_;
  Descriptor file_;
};

class OpenFolder final : public FolderWriter {
public:
  OpenFolder(const std::string& path, const std::string& target, bool is_new)
      : path_(path),
        folder_(open_or_create_folder(path)),
        turn_(open_to_read(is_new ? path + "/." : target)) {}

  bool take_turn() override { return flock(turn_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

  std::unique_ptr<StagedFile> stage(const std::string& path) override {
    return std::make_unique<OpenStagedFile>(path_, path);
  }

  bool flush() override { return flush_folder(folder_) || errno == EINVAL; }

private:
  std::string path_;
  Descriptor folder_;
  Descriptor turn_;
};

}  // namespace

const char* const advice_on_folder_rights =
    "Choose a folder that you may write to. Users who share one all need that right, and it must not have "
    "the "
    "sticky bit, as /tmp has: use a folder inside it, with mode 2770 or 777.";

std::optional<StoredFile> read_stored_file(const std::string& path, std::size_t limit) {
  const Descriptor file = open_to_read(path);
  if (!file && errno == ENOENT) return std::nullopt;
  auto bytes = file ? read_all(file.get(), limit) : std::nullopt;
  if (!bytes) throw folder_failure("read", path);
  return StoredFile{std::move(*bytes), origin_of(file, path)};
}

bool create_empty_file(const std::string& path) {
  const Descriptor file = create_new(path);
  if (!file && errno != EEXIST) throw folder_failure("create", path);
  return static_cast<bool>(file);
}

void remove_stored_file(const std::string& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) throw folder_failure("remove", path);
}

void try_to_remove_stored_file(const std::string& path) { unlink(path.c_str()); }

std::unique_ptr<FolderWriter> FolderWriter::open(const std::string& folder, const std::string& target,
                                                 bool is_new) {
  return std::make_unique<OpenFolder>(folder, target, is_new);
}

}  // namespace holdfast
