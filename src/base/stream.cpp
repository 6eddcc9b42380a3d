#include "base/stream.h"

#include <algorithm>
#include <memory>

namespace holdfast {
namespace {

constexpr std::uint64_t copied_at_once = std::uint64_t{64} << 10;

}  // namespace

Source source_of(std::string bytes) {
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  return {kept->size(), [kept](std::uint64_t offset, std::span<char> room) {
            return kept->copy(room.data(), room.size(), offset);
          }};
}

Source part_of(Source whole, std::uint64_t start, std::uint64_t most) {
  const std::uint64_t size = std::min(most, whole.size - start);
  return {size, [read = std::move(whole.read), start, size](std::uint64_t offset, std::span<char> room) {
            return read(start + offset, room.first(std::min<std::uint64_t>(room.size(), size - offset)));
          }};
}

Source joined(Source first, Source second) {
  const std::uint64_t size = first.size + second.size;
  return {size,
          [first = std::move(first), second = std::move(second)](std::uint64_t offset, std::span<char> room) {
            return offset < first.size ? first.read(offset, room) : second.read(offset - first.size, room);
          }};
}

void copy_stream(const Source& source, const Sink& sink, const Pulse& pulse) {
  std::string room(std::min(source.size, copied_at_once), '\0');
  for (std::uint64_t offset = 0; offset < source.size;) {
    const std::size_t count = source.read(offset, room);
    sink({room.data(), count});
    offset += count;
    if (pulse) pulse();
  }
}

std::string bytes_of(const Source& source) {
  std::string bytes(source.size, '\0');
  for (std::size_t done = 0; done < bytes.size();) done += source.read(done, std::span(bytes).subspan(done));
  return bytes;
}

}  // namespace holdfast
