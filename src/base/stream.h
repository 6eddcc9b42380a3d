// Bodies that are too large to keep in memory. Any of these functions may throw to end a transfer.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/time.h"

namespace holdfast {

/// A transfer that keeps moving is given this long.
inline constexpr Duration longest_transfer = 6h;

/// Takes the next bytes.
using Sink = std::function<void(std::string_view)>;

/// Takes bytes, and is told where in the whole they start.
using PlacedSink = std::function<void(std::uint64_t offset, std::string_view)>;

/// It is called about once a second or more during a transfer, also while that stalls, so that the caller can
/// notice that it was cancelled.
using Pulse = std::function<void()>;

struct ByteRange {
  std::uint64_t start = 0;
  /// The first byte past it. Without one, it reaches to the end.
  std::optional<std::uint64_t> end;
};

struct Source {
  std::uint64_t size = 0;
  /// Puts some of the bytes from `offset` on, which is below `size`, into `room`, and returns their number.
  /// Several tasks may call it at once.
  std::function<std::size_t(std::uint64_t offset, std::span<char> room)> read;
};

Source source_of(std::string bytes);

/// At most `most` bytes of `whole`, from `start` on.
Source part_of(Source whole, std::uint64_t start, std::uint64_t most);

Source joined(Source first, Source second);

void copy_stream(const Source& source, const Sink& sink, const Pulse& pulse = {});

/// For a source that is known to be small.
std::string bytes_of(const Source& source);

}  // namespace holdfast
