#pragma once

#include "os/windows/win32.h"

namespace holdfast {

/// One operation at a time that goes on in the background. It must be destroyed before the operation's handle
/// and buffer, since the system writes to them until it has been cancelled.
class PendingIo {
public:
  enum class State { running, done, failed };

  explicit PendingIo(HANDLE file) : file_(file) {}
  PendingIo(const PendingIo&) = delete;
  PendingIo& operator=(const PendingIo&) = delete;
  ~PendingIo() {
    if (!is_running_) return;
    CancelIoEx(file_, &operation_);
    GetOverlappedResult(file_, &operation_, &bytes_, /*bWait=*/TRUE);
  }

  /// Never blocks. Unless an operation is running, it calls `start` with the `OVERLAPPED` for a new one.
  /// After a failure, the last error says why.
  template <typename Start>
  State advance(Start start) {
    if (!is_running_) {
      operation_ = {.hEvent = ended_.get()};
      if (start(&operation_) == 0 && GetLastError() != ERROR_IO_PENDING) return State::failed;
    }
    const bool is_done = GetOverlappedResult(file_, &operation_, &bytes_, /*bWait=*/FALSE) != 0;
    is_running_ = !is_done && GetLastError() == ERROR_IO_INCOMPLETE;
    if (is_running_) return State::running;
    return is_done ? State::done : State::failed;
  }

  /// How many the last operation moved.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// It is signalled when the operation has ended.
  [[nodiscard]] HANDLE event() const { return ended_.get(); }

private:
  HANDLE file_;
  Handle ended_ = new_event();
  OVERLAPPED operation_{};
  DWORD bytes_ = 0;
  bool is_running_ = false;
};

}  // namespace holdfast
