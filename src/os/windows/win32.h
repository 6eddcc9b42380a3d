// The system's headers, and the few things that every call to them needs.
#pragma once

// Winsock has to come first, or <windows.h> brings an older version of it.
#include <winsock2.h>

#include <windows.h>

#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/event.h"
#include "base/time.h"

namespace holdfast {

/// Owns a handle. Both of the values that stand for none become null.
class Handle {
public:
  Handle() = default;
  explicit Handle(HANDLE value) : value_(value == INVALID_HANDLE_VALUE ? nullptr : value) {}
  Handle(Handle&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  /// It leaves the last error as it is.
  ~Handle();

  [[nodiscard]] HANDLE get() const { return value_; }
  explicit operator bool() const { return value_ != nullptr; }

  /// Leaves closing it to the caller.
  HANDLE release() { return std::exchange(value_, nullptr); }

private:
  HANDLE value_ = nullptr;
};

/// A socket is waited for in another way than the rest, so its `WaitHandle` is below zero.
inline WaitHandle handle_of(HANDLE handle) { return WaitHandle{reinterpret_cast<std::intptr_t>(handle)}; }
inline WaitHandle handle_of(SOCKET socket) { return WaitHandle{~static_cast<std::intptr_t>(socket)}; }
inline bool is_socket(WaitHandle handle) { return static_cast<std::intptr_t>(handle) < 0; }
HANDLE system_handle_of(WaitHandle handle);

/// An event that stays set until it is reset. With a name, it may exist already.
Handle new_event(const wchar_t* name = nullptr);

bool is_signalled(const Handle& handle);

/// It is set once a process has ended. The handle must outlive it.
class Signalled final : public Event {
public:
  explicit Signalled(const Handle& handle) : handle_(handle) {}

  bool is_set() override { return is_signalled(handle_); }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {handle_of(handle_.get())}; }

private:
  const Handle& handle_;
};

inline DWORD as_timeout(Duration duration) { return static_cast<DWORD>(to_milliseconds(duration)); }

/// Puts the system's error into `errno`, where the portable code looks for it. Always returns false.
bool note_failure(DWORD code = GetLastError());

/// For a value of `errno`, which after `note_failure` may stand for an error that C has no name for.
std::error_code error_code_of(int number);

std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

/// The full path, in the form that has no limit of 260 characters and in which no name is special.
std::wstring wide_path(const std::string& path);

/// For the calls that fill a buffer and return its length. Empty on failure.
template <typename Fill>
std::wstring filled_text(Fill fill) {
  constexpr DWORD longest_text = 32768;
  std::wstring text(longest_text, L'\0');
  const DWORD length = fill(text.data(), longest_text);
  text.resize(length < longest_text ? length : 0);
  return text;
}

}  // namespace holdfast
