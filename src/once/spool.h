#pragma once

#include <memory>
#include <string>

#include "base/stream.h"
#include "os/spool_file.h"

namespace holdfast {

/// Bytes that are written once and then read. As many as a store's record can have stay in memory, so that
/// only a result for the Actions cache needs a temporary folder.
class Spool {
public:
  void append(std::string_view bytes);

  [[nodiscard]] Sink sink() {
    return [this](std::string_view bytes) { append(bytes); };
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// The source owns the bytes from then on.
  Source finish();

private:
  void write_out();

  /// Those that are not in the file.
  std::string latest_;
  std::shared_ptr<SpoolFile> file_;
  std::uint64_t size_ = 0;
};

}  // namespace holdfast
