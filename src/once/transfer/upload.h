#pragma once

#include "once/transfer/transfer.h"

namespace holdfast {

/// Gives a block by its number, from 0, and waits for it if it is still being made. Nothing past the last.
/// There is always a first, and all but the last have `transfer_block_bytes`.
using Blocks = std::function<std::optional<Source>(std::size_t number)>;

Blocks blocks_of(Source whole);

/// Makes one attempt to store a block.
using SendBlock = std::function<void(std::size_t number, const Source& block, const Pulse& pulse)>;

/// Sends a block, again and again if need be, on the caller's own task.
void upload_whole(const Source& whole, Transfer& transfer, const SendBlock& send);

/// Sends several blocks at once, and tries each again by itself. `connect` is called for each connection.
/// Returns the size of them all.
std::uint64_t upload_in_blocks(const Blocks& blocks, Transfer& transfer,
                               const std::function<SendBlock()>& connect);

}  // namespace holdfast
