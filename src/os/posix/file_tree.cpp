#include "os/file_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "os/posix/descriptor.h"
#include "os/posix/kernel.h"

namespace holdfast {
namespace {

FileKind kind_of(mode_t mode) {
  if (S_ISREG(mode)) return FileKind::file;
  if (S_ISDIR(mode)) return FileKind::folder;
  return S_ISLNK(mode) ? FileKind::link : FileKind::other;
}

std::array<timespec, 2> times_of(const FileStamp& stamp) {
  return {{{0, UTIME_OMIT}, {stamp.seconds, stamp.nanoseconds}}};
}

bool stamp_open_file(const Descriptor& file, const FileStamp& stamp) {
  return fchmod(file.get(), static_cast<mode_t>(stamp.mode)) == 0 &&
         futimens(file.get(), times_of(stamp).data()) == 0;
}

class CreatedFile final : public NewFile {
public:
  explicit CreatedFile(Descriptor file) : file_(std::move(file)) {}

  bool write(std::uint64_t offset, std::string_view bytes) override {
    if (!bytes.empty()) size_ = std::max(size_, offset + bytes.size());
    return write_all_at(file_.get(), offset, bytes);
  }

  bool finish(std::uint64_t size, const FileStamp& stamp) override {
    if (size != size_ && ftruncate(file_.get(), static_cast<off_t>(size)) != 0) return false;
    // A network file system may report a full disk only when the file is closed.
    return stamp_open_file(file_, stamp) && close(file_.release()) == 0;
  }

private:
  Descriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace

std::optional<FileFacts> facts_of(const std::string& path) {
  constexpr off_t counted_block_bytes = 512;
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  const timespec changed = time_of_last_change(status);
  FileFacts facts{.kind = kind_of(status.st_mode),
                  .stamp = {status.st_mode & 07777U, changed.tv_sec, changed.tv_nsec},
                  .size = static_cast<std::uint64_t>(status.st_size),
                  .may_have_holes = status.st_blocks < status.st_size / counted_block_bytes};
  if (status.st_nlink > 1) facts.identity = {status.st_dev, status.st_ino};
  return facts;
}

std::optional<std::vector<std::string>> names_in(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  if (!listing) return std::nullopt;
  std::vector<std::string> names;
  for (;;) {
    errno = 0;
    const dirent* entry = readdir(listing.get());
    if (entry == nullptr) break;
    if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) return std::nullopt;
  return names;
}

std::optional<std::string> link_target(const std::string& path, const std::string& /*top*/) {
  std::error_code failure;
  std::string target = std::filesystem::read_symlink(path, failure);
  errno = failure.value();
  if (failure) return std::nullopt;
  return target;
}

std::unique_ptr<NewFile> NewFile::create(const std::string& path) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  return file ? std::make_unique<CreatedFile>(std::move(file)) : nullptr;
}

bool create_folder(const std::string& path, unsigned mode) {
  return mkdir(path.c_str(), static_cast<mode_t>(mode)) == 0;
}

bool create_link(const std::string& path, const std::string& target, const FileStamp& stamp) {
  return symlink(target.c_str(), path.c_str()) == 0 &&
         utimensat(AT_FDCWD, path.c_str(), times_of(stamp).data(), AT_SYMLINK_NOFOLLOW) == 0;
}

bool stamp_folder(const std::string& path, const FileStamp& stamp) {
  const Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  return folder && stamp_open_file(folder, stamp);
}

std::optional<std::string> fit_links_to_targets(const std::vector<std::string>& /*paths*/) {
  return std::nullopt;
}

bool move_file(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0;
}

bool can_stand_in_for(const std::string& folder, const std::string& other) {
  struct stat first{};
  struct stat second{};
  if (stat(folder.c_str(), &first) != 0 || stat(other.c_str(), &second) != 0) return false;
  if (group_of_new_files(first) != group_of_new_files(second)) return false;
  // Two mounts of one disk have the same device. A dot cannot be moved, and the refusal tells them apart.
  return first.st_dev == second.st_dev && !move_file(folder + "/.", other + "/.") && errno != EXDEV;
}

}  // namespace holdfast
