#include "once/transfer/download.h"

#include <algorithm>

namespace holdfast {
namespace {

/// Ends a reply that goes on past what any block needs.
struct HasAllBytes {};

}  // namespace

Download::Download(Plan plan, Transfer& transfer)
    : plan_(std::move(plan)),
      transfer_(transfer),
      fetchers_(blocks_at_once, transfer.progress().pulse(), transfer.runtime()) {
  const std::size_t blocks = count_blocks(plan_.size, plan_.block_bytes);
  for (std::size_t block = 0; block < blocks; ++block) first_missing_.push_back(block * plan_.block_bytes);
  for (std::size_t started = 0; started < std::min(blocks, blocks_at_once); ++started)
    fetchers_.start([this](std::size_t /*place*/, const Pulse& pulse) { fetch_blocks(pulse); });
}

Source Download::source() {
  return {plan_.size, [this](std::uint64_t offset, std::span<char> room) {
            std::uint64_t end = 0;
            fetchers_.wait_until([&] {
              end = first_missing_in(offset / plan_.block_bytes);
              return end > offset;
            });
            return file_.read(offset, room.first(std::min<std::uint64_t>(room.size(), end - offset)));
          }};
}

void Download::fetch_blocks(const Pulse& pulse) {
  const FetchRange fetch = plan_.connect();
  const PlacedSink sink = [this](std::uint64_t offset, std::string_view bytes) { keep(offset, bytes); };
  for (std::size_t block = next_block_++; block < first_missing_.size(); block = next_block_++) {
    const std::uint64_t end = end_of(block);
    try {
      transfer_.keep_trying(pulse, [&] {
        // A reply that ends early but in good order is followed up, for as long as each brings something.
        for (std::uint64_t start = first_missing_in(block); start < end;) {
          fetch({start, end}, sink, pulse);
          if (first_missing_in(block) == start) throw Error(plan_.too_short);
          start = first_missing_in(block);
        }
      });
    } catch (const HasAllBytes&) {
      if (first_missing_in(block) < end) throw Error(plan_.too_short);
    }
  }
}

/// A server that ignores ranges sends everything, and that then counts for every block.
void Download::keep(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    if (offset >= plan_.size) throw HasAllBytes();
    const std::size_t block = offset / plan_.block_bytes;
    const std::uint64_t end = std::min(offset + bytes.size(), end_of(block));
    if (const std::lock_guard writing(mutex_);
        offset <= first_missing_[block] && first_missing_[block] < end) {
      const std::uint64_t start = first_missing_[block];
      file_.write(start, bytes.substr(start - offset, end - start));
      first_missing_[block] = end;
      transfer_.progress().add(static_cast<std::int64_t>(end - start));
      transfer_.note_advance();
    }
    bytes.remove_prefix(end - offset);
    offset = end;
  }
  fetchers_.announce();
}

std::uint64_t Download::end_of(std::size_t block) const {
  return std::min(plan_.size, (block + 1) * plan_.block_bytes);
}

std::uint64_t Download::first_missing_in(std::size_t block) {
  const std::lock_guard reading(mutex_);
  return first_missing_[block];
}

}  // namespace holdfast
