#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "os/posix/descriptor.h"

namespace holdfast {

/// RUNNER_TEMP, TMPDIR or /tmp.
std::string temporary_folder();

/// A temporary file with no name, so that it is gone however the process ends.
class SpoolFile {
public:
  SpoolFile();

  [[nodiscard]] std::uint64_t size() const { return size_; }

  void append(std::string_view bytes);
  void clear();

  /// Some of the bytes from `offset` on, or none at the end. They last until the next call.
  std::string_view read(std::uint64_t offset);

private:
  Descriptor file_;
  std::uint64_t size_ = 0;
  std::string block_;
};

}  // namespace holdfast
