#include "os/windows/open_file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <vector>

namespace holdfast {
namespace {

constexpr std::size_t most_bytes_in_a_call = std::size_t{1} << 24;

OVERLAPPED at_offset(std::uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return place;
}

DWORD size_for_a_call(std::size_t size) { return static_cast<DWORD>(std::min(size, most_bytes_in_a_call)); }

}  // namespace

Handle open_file(const std::string& path, const Opening& how) {
  const std::wstring wide = wide_path(path);
  Handle file(
      CreateFileW(wide.c_str(), how.access, how.sharing, how.rights, how.creation, how.flags, nullptr));
  if (!file) note_failure();
  return file;
}

Handle open_untrusted_file(const std::string& path) {
  const Handle itself = open_file(path, {.access = FILE_READ_ATTRIBUTES, .flags = the_thing_itself});
  if (!itself) return {};
  if (is_link(itself)) {
    errno = ELOOP;
    return {};
  }
  // It is opened again, since OneDrive's and other such files have content only as what they stand for.
  return open_file(path, {.access = GENERIC_READ});
}

bool is_link(const Handle& file) {
  FILE_ATTRIBUTE_TAG_INFO tags{};
  return GetFileInformationByHandleEx(file.get(), FileAttributeTagInfo, &tags, sizeof tags) != 0 &&
         (tags.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
         (tags.ReparseTag == IO_REPARSE_TAG_SYMLINK || tags.ReparseTag == IO_REPARSE_TAG_MOUNT_POINT);
}

bool write_all(HANDLE file, std::string_view bytes, std::optional<std::uint64_t> offset) {
  for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    OVERLAPPED place = at_offset(offset.value_or(0));
    if (WriteFile(file, bytes.data(), size_for_a_call(bytes.size()), &written, offset ? &place : nullptr) ==
        0)
      return note_failure();
    if (offset) *offset += written;
  }
  return true;
}

std::optional<std::size_t> read_some(HANDLE file, std::span<char> room, std::optional<std::uint64_t> offset) {
  OVERLAPPED place = at_offset(offset.value_or(0));
  DWORD count = 0;
  if (ReadFile(file, room.data(), size_for_a_call(room.size()), &count, offset ? &place : nullptr) != 0)
    return count;
  if (GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE) return 0;
  note_failure();
  return std::nullopt;
}

std::optional<std::string> read_up_to(HANDLE file, std::size_t count) {
  std::string bytes;
  std::array<char, 65536> block{};
  while (bytes.size() < count) {
    const auto read = read_some(file, std::span(block).first(std::min(block.size(), count - bytes.size())));
    if (!read) return std::nullopt;
    if (*read == 0) break;
    bytes.append(block.data(), *read);
  }
  return bytes;
}

bool rename_open_file(const Handle& file, const std::string& target) {
  constexpr DWORD replace = 0x01;
  constexpr DWORD also_while_it_is_open = 0x02;
  const std::wstring name = wide_path(target);
  std::vector<FILE_RENAME_INFO> room(2 + name.size() * sizeof(wchar_t) / sizeof(FILE_RENAME_INFO));
  FILE_RENAME_INFO* request = room.data();
  request->FileNameLength = static_cast<DWORD>(name.size() * sizeof(wchar_t));
  name.copy(request->FileName, name.size());
  const auto rename_as = [&](FILE_INFO_BY_HANDLE_CLASS kind, DWORD flags) {
    request->Flags = flags;
    return SetFileInformationByHandle(file.get(), kind, request,
                                      static_cast<DWORD>(room.size() * sizeof *request)) != 0;
  };
  if (rename_as(FileRenameInfoEx, replace | also_while_it_is_open)) return true;
  const DWORD error = GetLastError();
  if (error != ERROR_INVALID_PARAMETER && error != ERROR_NOT_SUPPORTED && error != ERROR_INVALID_FUNCTION)
    return note_failure(error);
  // Not every file system has that kind of rename. The other kind is denied while anyone reads the target.
  if (rename_as(FileRenameInfo, replace)) return true;
  return note_failure(GetLastError() == ERROR_ACCESS_DENIED ? ERROR_SHARING_VIOLATION : GetLastError());
}

}  // namespace holdfast
