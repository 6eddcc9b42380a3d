#include "os/work_folder.h"

#include <cerrno>

#include "os/file_tree.h"
#include "os/windows/open_file.h"
#include "os/windows/random_names.h"

namespace holdfast {
namespace {

constexpr std::string_view work_folder_prefix = ".holdfast-unpacking-";
constexpr std::size_t work_folder_letters = 6;

/// Nobody else can move or remove the folder while this is open, which is how a leftover is told from a
/// folder in use.
Handle hold_work_folder(const std::string& path) {
  return open_file(path, {.access = FILE_LIST_DIRECTORY,
                          .flags = the_thing_itself,
                          .sharing = FILE_SHARE_READ | FILE_SHARE_WRITE});
}

/// The standard library's would stop at a long path, and follow a junction.
void remove_tree(const std::string& path) {
  if (const auto facts = facts_of(path); facts && facts->kind == FileKind::folder) {
    for (const std::string& name : names_in(path).value_or(std::vector<std::string>()))
      remove_tree(path + "/" + name);
  }
  if (DeleteFileW(wide_path(path).c_str()) == 0) RemoveDirectoryW(wide_path(path).c_str());
}

class HeldWorkFolder final : public WorkFolder {
public:
  HeldWorkFolder(std::string path, Handle hold) : path_(std::move(path)), hold_(std::move(hold)) {}
  HeldWorkFolder(const HeldWorkFolder&) = delete;
  HeldWorkFolder& operator=(const HeldWorkFolder&) = delete;
  ~HeldWorkFolder() override {
    hold_ = Handle();
    remove_tree(path_);
  }

  [[nodiscard]] const std::string& path() const override { return path_; }

  /// Only one that nobody holds can be moved.
  void remove_leftovers_in(const std::string& parent) const {
    const std::string taken = path_ + "/leftover";
    for (const std::string& name : names_in(parent).value_or(std::vector<std::string>())) {
      if (has_such_a_name(name) &&
          MoveFileW(wide_path(parent + "/" + name).c_str(), wide_path(taken).c_str()) != 0)
        remove_tree(taken);
    }
  }

private:
  std::string path_;
  Handle hold_;
};

}  // namespace

std::unique_ptr<WorkFolder> WorkFolder::create_in(const std::string& parent) {
  for (;;) {
    std::string path = parent + "/" + std::string(work_folder_prefix) + random_letters(work_folder_letters);
    if (!create_folder(path, 0)) return nullptr;
    Handle hold = hold_work_folder(path);
    // Another process may take it for a leftover in the moment before it is held.
    if (!hold && (errno == ENOENT || errno == EBUSY)) continue;
    if (!hold) return nullptr;
    auto folder = std::make_unique<HeldWorkFolder>(std::move(path), std::move(hold));
    folder->remove_leftovers_in(parent);
    return folder;
  }
}

bool WorkFolder::has_such_a_name(std::string_view name) {
  return name.size() == work_folder_prefix.size() + work_folder_letters &&
         name.starts_with(work_folder_prefix);
}

}  // namespace holdfast
