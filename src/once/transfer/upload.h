#pragma once

#include "once/transfer/transfer.h"

namespace holdfast {

/// Makes one attempt to store a block. Blocks are numbered from 0.
using SendBlock = std::function<void(std::size_t number, const Source& block, const Pulse& pulse)>;

/// Sends a block, again and again if need be, on the caller's own task.
void upload_whole(const Source& whole, Transfer& transfer, const SendBlock& send);

/// Sends several blocks at once, and tries each again by itself. `connect` is called for each connection.
void upload_in_blocks(const Source& whole, std::uint64_t block_bytes, Transfer& transfer,
                      const std::function<SendBlock()>& connect);

}  // namespace holdfast
