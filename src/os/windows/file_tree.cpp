#include "os/file_tree.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <filesystem>

#include "base/text.h"
#include "os/windows/open_file.h"

namespace holdfast {
namespace {

/// Windows counts a file's time in these, from the year 1601.
constexpr std::int64_t ticks_in_a_second = 10'000'000;
constexpr std::int64_t nanoseconds_in_a_tick = 100;
constexpr std::int64_t seconds_before_1970 = 11'644'473'600;

constexpr unsigned owner_may_write = 0200;

std::uint64_t joined(DWORD high, DWORD low) { return std::uint64_t{high} << 32U | low; }

/// Windows keeps no such mode. As in Git's bash, a program or a script gets it, so that it runs on Unix.
bool looks_executable(const std::string& path) {
  const std::string name = to_lower(path);
  const auto has_extension = [&](const char* extension) { return name.ends_with(extension); };
  if (std::ranges::any_of(std::array{".exe", ".com", ".cmd", ".bat"}, has_extension)) return true;
  const Handle file = open_file(path, {.access = GENERIC_READ});
  const std::string start = file ? read_up_to(file.get(), 4).value_or("") : "";
  return start.starts_with("#!") || start == "\177ELF";
}

unsigned mode_of(const std::string& path, FileKind kind, DWORD attributes) {
  if (kind != FileKind::file) return kind == FileKind::link ? 0777 : 0755;
  return (looks_executable(path) ? 0555 : 0444) |
         ((attributes & FILE_ATTRIBUTE_READONLY) != 0 ? 0 : owner_may_write);
}

/// The mode is left out. A read-only file could not be replaced or removed here, as it can on Unix.
bool stamp_open_file(const Handle& file, const FileStamp& stamp) {
  constexpr std::int64_t latest_seconds = INT64_MAX / ticks_in_a_second - seconds_before_1970 - 1;
  const std::int64_t seconds = std::clamp(stamp.seconds, 1 - seconds_before_1970, latest_seconds);
  FILE_BASIC_INFO times{};
  times.LastWriteTime.QuadPart =
      (seconds + seconds_before_1970) * ticks_in_a_second + stamp.nanoseconds / nanoseconds_in_a_tick;
  return SetFileInformationByHandle(file.get(), FileBasicInfo, &times, sizeof times) != 0 || note_failure();
}

std::string volume_of(const std::string& folder) {
  std::wstring volume = wide_path(folder) + L"\\ ";
  const std::wstring path = wide_path(folder);
  if (GetVolumePathNameW(path.c_str(), volume.data(), static_cast<DWORD>(volume.size())) == 0) return folder;
  return narrow(volume.c_str());
}

class CreatedFile final : public NewFile {
public:
  explicit CreatedFile(Handle file) : file_(std::move(file)) {}

  bool write(std::uint64_t offset, std::string_view bytes) override {
    return write_all(file_.get(), bytes, offset);
  }

  bool finish(std::uint64_t size, const FileStamp& stamp) override {
    const Handle file = std::move(file_);
    FILE_END_OF_FILE_INFO end{};
    end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
    if (SetFileInformationByHandle(file.get(), FileEndOfFileInfo, &end, sizeof end) == 0)
      return note_failure();
    return stamp_open_file(file, stamp);
  }

private:
  Handle file_;
};

}  // namespace

std::optional<FileFacts> facts_of(const std::string& path) {
  const Handle file = open_file(path, {.access = FILE_READ_ATTRIBUTES, .flags = the_thing_itself});
  BY_HANDLE_FILE_INFORMATION status{};
  if (!file || !(GetFileInformationByHandle(file.get(), &status) != 0 || note_failure())) return std::nullopt;
  const bool is_folder = (status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  const FileKind kind = is_link(file) ? FileKind::link : is_folder ? FileKind::folder : FileKind::file;
  const auto ticks = static_cast<std::int64_t>(
      joined(status.ftLastWriteTime.dwHighDateTime, status.ftLastWriteTime.dwLowDateTime));
  FileFacts facts{
      .kind = kind,
      .stamp = {mode_of(path, kind, status.dwFileAttributes), ticks / ticks_in_a_second - seconds_before_1970,
                static_cast<long>(ticks % ticks_in_a_second * nanoseconds_in_a_tick)},
      .size = joined(status.nFileSizeHigh, status.nFileSizeLow),
      .may_have_holes = false};
  // On ReFS, which a Dev Drive has, only the long form of a file's number is unique.
  FILE_ID_INFO number{};
  if (status.nNumberOfLinks > 1 &&
      GetFileInformationByHandleEx(file.get(), FileIdInfo, &number, sizeof number) != 0) {
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(number.FileId);
    facts.identity = {number.VolumeSerialNumber ^ halves[1], halves[0]};
  }
  return facts;
}

std::optional<std::vector<std::string>> names_in(const std::string& folder) {
  WIN32_FIND_DATAW entry{};
  const std::wstring pattern = std::filesystem::path(wide_path(folder)) / L"*";
  HANDLE listing =
      FindFirstFileExW(pattern.c_str(), FindExInfoBasic, &entry, FindExSearchNameMatch, nullptr, 0);
  DWORD error = listing == INVALID_HANDLE_VALUE ? GetLastError() : ERROR_SUCCESS;
  std::vector<std::string> names;
  while (error == ERROR_SUCCESS) {
    const std::string name = narrow(entry.cFileName);
    if (name != "." && name != "..") names.push_back(name);
    // A name that is no Unicode would be taken for a file that has gone.
    if (widen(name) != entry.cFileName) error = ERROR_NO_UNICODE_TRANSLATION;
    if (error == ERROR_SUCCESS && FindNextFileW(listing, &entry) == 0) error = GetLastError();
  }
  if (listing != INVALID_HANDLE_VALUE) FindClose(listing);
  // The top folder of a drive has no `.`, so its listing can be empty.
  if (error == ERROR_NO_MORE_FILES || error == ERROR_FILE_NOT_FOUND) return names;
  note_failure(error);
  return std::nullopt;
}

std::unique_ptr<NewFile> NewFile::create(const std::string& path) {
  Handle file = open_file(
      path, {.access = GENERIC_WRITE, .creation = CREATE_NEW, .flags = FILE_FLAG_OPEN_REPARSE_POINT});
  return file ? std::make_unique<CreatedFile>(std::move(file)) : nullptr;
}

bool create_folder(const std::string& path, unsigned /*mode*/) {
  return CreateDirectoryW(wide_path(path).c_str(), nullptr) != 0 || note_failure();
}

bool stamp_folder(const std::string& path, const FileStamp& stamp) {
  const Handle file = open_file(path, {.access = FILE_WRITE_ATTRIBUTES, .flags = the_thing_itself});
  return file && stamp_open_file(file, stamp);
}

bool move_file(const std::string& from, const std::string& to) {
  const Handle moved =
      while_in_use([&] { return open_file(from, {.access = DELETE, .flags = the_thing_itself}); });
  if (!moved) return false;
  if (rename_open_file(moved, to)) return true;
  // Unlike on Unix, neither a read-only file nor a link to a folder can be replaced as it is.
  const auto old = facts_of(to);
  if (old && old->kind == FileKind::folder) return note_failure(ERROR_DIR_NOT_EMPTY);
  if (old && old->kind == FileKind::link) RemoveDirectoryW(wide_path(to).c_str());
  if (old && old->kind == FileKind::file) SetFileAttributesW(wide_path(to).c_str(), FILE_ATTRIBUTE_NORMAL);
  return while_in_use([&] { return rename_open_file(moved, to); });
}

bool can_stand_in_for(const std::string& folder, const std::string& other) {
  return volume_of(folder) == volume_of(other);
}

}  // namespace holdfast
