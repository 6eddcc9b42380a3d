// Symbolic links and junctions.
#include <array>
#include <cerrno>
#include <filesystem>

#include "base/text.h"
#include "os/file_tree.h"
#include "os/paths.h"
#include "os/windows/open_file.h"

// It needs the types of <windows.h>.
#include <winioctl.h>

namespace holdfast {
namespace {

bool make_link(const std::string& path, const std::string& target, DWORD kind) {
  const std::wstring written = std::filesystem::path(widen(target)).make_preferred();
  return CreateSymbolicLinkW(wide_path(path).c_str(), written.c_str(),
                             kind | SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE) != 0 ||
         note_failure();
}

/// A link keeps a full path as the kernel writes it.
std::string as_ordinary_path(const std::string& target) {
  constexpr std::string_view on_a_drive = R"(\??\)";
  constexpr std::string_view on_a_server = R"(\??\UNC\)";
  if (target.starts_with(on_a_server)) return with_forward_slashes("//" + target.substr(on_a_server.size()));
  return with_forward_slashes(target.substr(target.starts_with(on_a_drive) ? on_a_drive.size() : 0));
}

bool leads_to_a_folder(const std::string& link) {
  const auto target = link_target(link);
  if (!target) return false;
  const auto path = std::filesystem::path(widen(link)).parent_path() / widen(*target);
  const DWORD attributes = GetFileAttributesW(wide_path(path.string()).c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

bool make_into_folder_link(const std::string& path) {
  const auto target = link_target(path);
  const auto facts = facts_of(path);
  if (!target || !facts) return false;
  DeleteFileW(wide_path(path).c_str());
  // Another process that unpacks the same files may have done it already.
  return make_link(path, *target, SYMBOLIC_LINK_FLAG_DIRECTORY) ? stamp_folder(path, facts->stamp)
                                                                : errno == EEXIST;
}

}  // namespace

// The standard library reads no junction, and pnpm and others make those.
std::optional<std::string> link_target(const std::string& path, const std::string& top) {
  struct ReparseData {
    DWORD tag;
    WORD length, reserved, target_start, target_bytes, shown_start, shown_bytes;
    /// A symbolic link has its flags in the first two.
    std::array<wchar_t, MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(wchar_t)> text;
  } data{};
  const Handle file = open_file(path, {.access = FILE_READ_ATTRIBUTES, .flags = the_thing_itself});
  if (!file) return std::nullopt;
  DWORD size = 0;
  if (!is_link(file) || DeviceIoControl(file.get(), FSCTL_GET_REPARSE_POINT, nullptr, 0, &data, sizeof data,
                                        &size, nullptr) == 0) {
    errno = EINVAL;
    return std::nullopt;
  }
  const std::size_t start =
      (data.tag == IO_REPARSE_TAG_SYMLINK ? 2 : 0) + data.target_start / sizeof(wchar_t);
  const std::wstring_view text(data.text.data(), data.text.size());
  auto target = as_ordinary_path(narrow(text.substr(start, data.target_bytes / sizeof(wchar_t))));
  if (data.tag == IO_REPARSE_TAG_SYMLINK || top.empty() || !to_lower(target + "/").starts_with(to_lower(top)))
    return target;
  const std::filesystem::path spelt_as_top = widen(top + (target + "/").substr(top.size()) + ".");
  return spelt_as_top.lexically_normal()
      .lexically_relative(std::filesystem::path(widen(path)).parent_path())
      .generic_string();
}

// What stamps a folder stamps a link here too.
bool create_link(const std::string& path, const std::string& target, const FileStamp& stamp) {
  return make_link(path, target, 0) && stamp_folder(path, stamp);
}

// A link may lead through another, which leads nowhere until it has been fitted itself.
std::optional<std::string> fit_links_to_targets(const std::vector<std::string>& paths) {
  for (std::vector<std::string> left = paths;;) {
    std::vector<std::string> to_files;
    for (const std::string& path : left) {
      if (!leads_to_a_folder(path)) {
        to_files.push_back(path);
      } else if (!make_into_folder_link(path)) {
        return path;
      }
    }
    if (to_files.size() == left.size()) return std::nullopt;
    left = std::move(to_files);
  }
}

}  // namespace holdfast
