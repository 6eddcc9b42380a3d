#include "os/work_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "os/file_tree.h"
#include "os/posix/descriptor.h"

namespace holdfast {
namespace {

constexpr std::string_view work_folder_template = ".holdfast-unpacking-XXXXXX";
constexpr std::string_view work_folder_prefix =
    work_folder_template.substr(0, work_folder_template.find('X'));

/// The system drops the lock when its holder dies, which is how a leftover is told from a folder in use.
Descriptor lock_work_folder(const std::string& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (folder && flock(folder.get(), LOCK_EX | LOCK_NB) == 0) return folder;
  const int cause = errno;
  folder = Descriptor();
  errno = cause;
  return folder;
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

class LockedWorkFolder final : public WorkFolder {
public:
  LockedWorkFolder(std::string path, Descriptor lock) : path_(std::move(path)), lock_(std::move(lock)) {}
  LockedWorkFolder(const LockedWorkFolder&) = delete;
  LockedWorkFolder& operator=(const LockedWorkFolder&) = delete;
  ~LockedWorkFolder() override { remove_tree(path_); }

  [[nodiscard]] const std::string& path() const override { return path_; }

  /// Each is moved away first. If its owner is alive after all, on a machine that does not share its locks,
  /// that owner then misses the whole folder and fails, and does not go on with a part of it.
  void remove_leftovers_in(const std::string& parent) const {
    const std::string taken = path_ + "/leftover";
    for (const std::string& name : names_in(parent).value_or(std::vector<std::string>())) {
      const std::string other = std::filesystem::path(parent) / name;
      if (!has_such_a_name(name) || path_.ends_with(name)) continue;
      if (const Descriptor lock = lock_work_folder(other); lock && move_file(other, taken))
        remove_tree(taken);
    }
  }

private:
  std::string path_;
  Descriptor lock_;
};

}  // namespace

std::unique_ptr<WorkFolder> WorkFolder::create_in(const std::string& parent) {
  for (;;) {
    std::string path = std::filesystem::path(parent) / work_folder_template;
    if (mkdtemp(path.data()) == nullptr) return nullptr;
    Descriptor lock = lock_work_folder(path);
    // Another process may take it for a leftover in the moment before it is locked.
    if ((!lock && errno == EWOULDBLOCK) || (access(path.c_str(), F_OK) != 0 && errno == ENOENT)) continue;
    auto folder = std::make_unique<LockedWorkFolder>(std::move(path), std::move(lock));
    folder->remove_leftovers_in(parent);
    return folder;
  }
}

bool WorkFolder::has_such_a_name(std::string_view name) {
  return name.size() == work_folder_template.size() && name.starts_with(work_folder_prefix);
}

}  // namespace holdfast
