#include "os/streams.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/posix/descriptor.h"

namespace holdfast {
namespace {

int descriptor_of(Stream stream) { return stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO; }

}  // namespace

bool write_directly(Stream stream, std::string_view bytes) { return write_all(descriptor_of(stream), bytes); }

bool has_unread_bytes(Stream stream) {
  int unread = 0;
  if (ioctl(descriptor_of(stream), FIONREAD, &unread) == 0 && unread > 0) return true;
  // At a pipe's write end, macOS gives that count only as the size.
  struct stat status{};
  return fstat(descriptor_of(stream), &status) == 0 && S_ISFIFO(status.st_mode) && status.st_size > 0;
}

bool is_terminal(Stream stream) { return isatty(descriptor_of(stream)) != 0; }

bool is_own_terminal(Stream stream) { return tcgetpgrp(descriptor_of(stream)) == getpgrp(); }

void close_standard_streams() {
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing.get(), stream);
}

}  // namespace holdfast
