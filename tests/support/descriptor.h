#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace holdfast::testing {

/// Passes on a system call's result, or throws its error.
inline int must_succeed(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

/// Owns a file descriptor.
class OpenFd {
public:
  explicit OpenFd(int fd = -1) : fd_(fd) {}
  ~OpenFd() { reset(); }
  OpenFd(const OpenFd&) = delete;
  OpenFd& operator=(const OpenFd&) = delete;

  int get() const { return fd_; }
  void reset(int fd = -1) {
    if (fd_ >= 0) close(fd_);
    fd_ = fd;
  }

private:
  int fd_;
};

}  // namespace holdfast::testing
