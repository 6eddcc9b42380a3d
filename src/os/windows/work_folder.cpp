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
  return open_file(
      path, {.access = DELETE, .flags = the_thing_itself, .sharing = FILE_SHARE_READ | FILE_SHARE_WRITE});
}

/// The standard library's would stop at a long path, and follow a junction.
void remove_contents(const std::string& folder) {
  for (const std::string& name : names_in(folder).value_or(std::vector<std::string>())) {
    const std::string path = folder + "/" + name;
    if (const auto facts = facts_of(path); facts && facts->kind == FileKind::folder) remove_contents(path);
    if (DeleteFileW(wide_path(path).c_str()) == 0) RemoveDirectoryW(wide_path(path).c_str());
  }
}

class HeldWorkFolder final : public WorkFolder {
public:
  HeldWorkFolder(std::string path, Handle hold) : path_(std::move(path)), hold_(std::move(hold)) {}
  HeldWorkFolder(const HeldWorkFolder&) = delete;
  HeldWorkFolder& operator=(const HeldWorkFolder&) = delete;
  ~HeldWorkFolder() override {
    if (!is_link(hold_)) remove_contents(path_);
    FILE_DISPOSITION_INFO removal{TRUE};
    SetFileInformationByHandle(hold_.get(), FileDispositionInfo, &removal, sizeof removal);
  }

  [[nodiscard]] const std::string& path() const override { return path_; }

private:
  std::string path_;
  Handle hold_;
};

void remove_leftovers_in(const std::string& parent) {
  for (const std::string& name : names_in(parent).value_or(std::vector<std::string>())) {
    if (!WorkFolder::has_such_a_name(name)) continue;
    const std::string path = parent + "/" + name;
    if (Handle hold = hold_work_folder(path)) const HeldWorkFolder removed_at_once(path, std::move(hold));
  }
}

}  // namespace

std::unique_ptr<WorkFolder> WorkFolder::create_in(const std::string& parent) {
  remove_leftovers_in(parent);
  // Another process may take it for a leftover in the moment before it is held.
  for (int tries = 0; tries < 10; ++tries) {
    std::string path = parent + "/" + std::string(work_folder_prefix) + random_letters(work_folder_letters);
    if (!create_folder(path, 0)) return nullptr;
    if (Handle hold = hold_work_folder(path))
      return std::make_unique<HeldWorkFolder>(std::move(path), std::move(hold));
  }
  return nullptr;
}

bool WorkFolder::has_such_a_name(std::string_view name) {
  return name.size() == work_folder_prefix.size() + work_folder_letters &&
         name.starts_with(work_folder_prefix);
}

}  // namespace holdfast
