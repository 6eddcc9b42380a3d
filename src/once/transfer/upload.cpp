#include "once/transfer/upload.h"

#include <array>
#include <utility>

#include "base/error.h"
#include "once/transfer/side_tasks.h"

namespace holdfast {
namespace {

// On a slow link a block may be cut short again and again, with a good link in between. But a store may also
// take all of it each time and then refuse it, so only so many of these tries count as getting further.
constexpr Duration shortest_good_spell = 1s;
constexpr int most_good_spells = 10;

void upload_block(std::size_t number, const Source& block, Transfer& transfer, const SendBlock& send,
                  const Pulse& pulse) {
  Clock& clock = transfer.runtime().clock;
  std::int64_t counted = 0;
  const auto count_up_to = [&](std::uint64_t offset) {
    const std::int64_t before = std::exchange(counted, static_cast<std::int64_t>(offset));
    transfer.progress().add(counted - before);
  };
  Instant last_read;
  const Source watched{block.size, [&](std::uint64_t offset, std::span<char> room) {
                         const std::size_t count = block.read(offset, room);
                         count_up_to(offset + count);
                         last_read = clock.now();
                         return count;
                       }};
  int good_spells = 0;
  transfer.keep_trying(pulse, [&] {
    const Instant started = clock.now();
    try {
      send(number, watched, pulse);
    } catch (const Error&) {
      count_up_to(0);
      if (last_read >= started + shortest_good_spell && ++good_spells <= most_good_spells)
        transfer.note_advance();
      throw;
    }
  });
  transfer.note_advance();
}

}  // namespace

Blocks blocks_of(Source whole) {
  return [whole = std::move(whole)](std::size_t number) -> std::optional<Source> {
    if (number >= count_blocks(whole.size, transfer_block_bytes)) return std::nullopt;
    return part_of(whole, number * transfer_block_bytes, transfer_block_bytes);
  };
}

void upload_whole(const Source& whole, Transfer& transfer, const SendBlock& send) {
  upload_block(0, whole, transfer, send, transfer.progress().pulse());
}

std::uint64_t upload_in_blocks(const Blocks& blocks, Transfer& transfer,
                               const std::function<SendBlock()>& connect) {
  std::array<SendBlock, blocks_at_once> connections;
  SideTasks senders(connections.size(), transfer.progress().pulse(), transfer.runtime());
  std::uint64_t size = 0;
  for (std::size_t number = 0; const auto block = blocks(number); ++number) {
    size += block->size;
    senders.start([&, number, block](std::size_t place, const Pulse& pulse) {
      if (!connections[place]) connections[place] = connect();
      upload_block(number, *block, transfer, connections[place], pulse);
    });
  }
  senders.wait_for_all();
  return size;
}

}  // namespace holdfast
