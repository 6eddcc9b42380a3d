// Bodies that are too large to keep in memory. Any of these functions may throw to end a transfer.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/time.h"

namespace holdfast {

/// A transfer that keeps moving is given this long.
inline constexpr Duration longest_transfer = 6h;

/// Takes the next bytes.
using Sink = std::function<void(std::string_view)>;

/// It is called about once a second or more during a transfer, also while that stalls, so that the caller can
/// notice that it was cancelled.
using Pulse = std::function<void()>;

struct Source {
  std::uint64_t size = 0;
  /// The SHA-256 in hex. It is set only where the receiver needs it.
  std::string sha256;
  /// Some of the bytes from `offset` on, which is below `size`. They last until the next call.
  std::function<std::string_view(std::uint64_t offset)> read;
};

inline Source source_of(std::string bytes) {
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  return {.size = kept->size(),
          .read = [kept](std::uint64_t offset) { return std::string_view(*kept).substr(offset); }};
}

inline void copy_stream(const Source& source, const Sink& sink, const Pulse& pulse) {
  for (std::uint64_t offset = 0; offset < source.size;) {
    const std::string_view bytes = source.read(offset);
    sink(bytes);
    offset += bytes.size();
    pulse();
  }
}

}  // namespace holdfast
