// Reading and writing by handle. A function that fails leaves the reason in `errno`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "os/windows/win32.h"

namespace holdfast {

struct Opening {
  DWORD access;
  DWORD creation = OPEN_EXISTING;
  DWORD flags = 0;
  /// By default others may do to the file all that they could on Unix.
  DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  SECURITY_ATTRIBUTES* rights = nullptr;
};

/// The flags that open whatever is at a path, also a folder, and a link in place of its target.
inline constexpr DWORD the_thing_itself = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;

Handle open_file(const std::string& path, const Opening& how);

/// It fails if `path` is a link.
Handle open_untrusted_file(const std::string& path);

/// Whether it is a symbolic link or a junction. Other reparse points, such as OneDrive's, are plain files.
bool is_link(const Handle& file);

bool write_all(HANDLE file, std::string_view bytes, std::optional<std::uint64_t> offset = std::nullopt);

/// Gives the number of bytes that it has put into `room`, which is 0 at the end.
std::optional<std::size_t> read_some(HANDLE file, std::span<char> room,
                                     std::optional<std::uint64_t> offset = std::nullopt);

/// Gives fewer than `count` only at the end.
std::optional<std::string> read_up_to(HANDLE file, std::size_t count);

/// Renames a file that was opened with DELETE, in place of any at `target`.
bool rename_open_file(const Handle& file, const std::string& target);

/// Tries `attempt` again for a moment while `errno` says that the file is in use. Windows lets one program's
/// open handle hold up another's rename or deletion, and virus scanners open every new file.
template <typename Attempt>
auto while_in_use(Attempt attempt) {
  const ULONGLONG give_up = GetTickCount64() + as_timeout(1s);
  for (;; Sleep(1)) {
    auto result = attempt();
    // A file that has been deleted, and is still open somewhere, denies all access.
    if (result || (errno != EBUSY && errno != EACCES) || GetTickCount64() >= give_up) return result;
  }
}

}  // namespace holdfast
