#include "once/spool.h"

#include "base/limits.h"

namespace holdfast {
namespace {

constexpr std::size_t spooled_at_once = std::size_t{256} << 10;

}  // namespace

void Spool::append(std::string_view bytes) {
  // This is reserved whole, since growing by doubling would keep two copies for a moment.
  if (!file_ && latest_.size() + bytes.size() > spooled_at_once) latest_.reserve(limits::record_bytes);
  if (latest_.size() + bytes.size() > (file_ ? spooled_at_once : limits::record_bytes)) write_out();
  latest_ += bytes;
  size_ += bytes.size();
}

void Spool::write_out() {
  const bool is_first = !file_;
  if (is_first) file_ = std::make_shared<SpoolFile>();
  file_->write(size_ - latest_.size(), latest_);
  latest_.clear();
  if (is_first) latest_.shrink_to_fit();
}

Source Spool::finish() {
  if (!file_) return source_of(std::move(latest_));
  write_out();
  return {size_,
          [file = file_](std::uint64_t offset, std::span<char> room) { return file->read(offset, room); }};
}

}  // namespace holdfast
