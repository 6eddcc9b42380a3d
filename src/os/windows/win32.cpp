#include "os/windows/win32.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "os/system.h"

namespace holdfast {
namespace {

/// Added to a Windows error to keep it in `errno`. It is above all of C's values.
constexpr int first_windows_error = 1000;

/// The errors that the portable code tells apart.
constexpr auto errors_that_c_names = std::to_array<std::pair<DWORD, int>>({
    {ERROR_FILE_NOT_FOUND, ENOENT},      {ERROR_PATH_NOT_FOUND, ENOENT},
    {ERROR_FILE_EXISTS, EEXIST},         {ERROR_ALREADY_EXISTS, EEXIST},
    {ERROR_ACCESS_DENIED, EACCES},       {ERROR_PRIVILEGE_NOT_HELD, EPERM},
    {ERROR_WRITE_PROTECT, EROFS},        {ERROR_SHARING_VIOLATION, EBUSY},
    {ERROR_LOCK_VIOLATION, EBUSY},       {ERROR_DISK_FULL, ENOSPC},
    {ERROR_HANDLE_DISK_FULL, ENOSPC},    {ERROR_DISK_QUOTA_EXCEEDED, ENOSPC},
    {ERROR_BROKEN_PIPE, EPIPE},          {ERROR_NO_DATA, EPIPE},
    {ERROR_PIPE_NOT_CONNECTED, EPIPE},   {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
    {ERROR_NO_SYSTEM_RESOURCES, ENOMEM}, {ERROR_IO_DEVICE, EIO},
    {ERROR_BAD_EXE_FORMAT, ENOEXEC},
});

}  // namespace

Handle::~Handle() {
  if (value_ == nullptr) return;
  const DWORD error = GetLastError();
  CloseHandle(value_);
  SetLastError(error);
}

HANDLE system_handle_of(WaitHandle handle) {
  const auto number = static_cast<std::intptr_t>(handle);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is a number in a pointer's type.
  return reinterpret_cast<HANDLE>(is_socket(handle) ? ~number : number);
}

Handle new_event(const wchar_t* name) {
  Handle event(CreateEventW(nullptr, /*bManualReset=*/TRUE, /*bInitialState=*/FALSE, name));
  if (event) return event;
  note_failure();
  throw system_failure(Fault::unusable, "make an event", "Check this machine's free memory.");
}

bool is_signalled(const Handle& handle) { return WaitForSingleObject(handle.get(), 0) == WAIT_OBJECT_0; }

bool note_failure(DWORD code) {
  const auto* named = std::ranges::find(errors_that_c_names, code, &std::pair<DWORD, int>::first);
  errno = named != errors_that_c_names.end() ? named->second : first_windows_error + static_cast<int>(code);
  return false;
}

std::error_code error_code_of(int number) {
  if (number < first_windows_error) return {number, std::generic_category()};
  return {number - first_windows_error, std::system_category()};
}

std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the size.
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string narrow(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                                   static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

std::wstring wide_path(const std::string& path) {
  std::filesystem::path given(widen(path));
  given.make_preferred();
  const auto is_literal = [](const std::wstring& text) {
    return text.starts_with(LR"(\\?\)") || text.starts_with(LR"(\\.\)");
  };
  if (is_literal(given.native())) return given.native();
  // The system would drop a final dot or space from a name, so it is asked only about relative paths.
  std::wstring full =
      given.is_absolute() ? given.lexically_normal().native() : filled_text([&](wchar_t* room, DWORD size) {
        return GetFullPathNameW(given.c_str(), size, room, nullptr);
      });
  if (full.empty() || is_literal(full)) return full;
  if (full.ends_with(L'\\') && !full.ends_with(L":\\")) full.pop_back();
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

}  // namespace holdfast
