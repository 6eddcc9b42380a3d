#pragma once

#include "base/error.h"
#include "once/transfer/side_tasks.h"
#include "once/transfer/transfer.h"
#include "os/spool_file.h"

namespace holdfast {

/// Makes one attempt to get a range of the whole. It may give bytes from before and after that range too.
using FetchRange = std::function<void(const ByteRange&, const PlacedSink&, const Pulse&)>;

/// Bytes of a known size on their way into a temporary file. Several blocks come at once, and each goes on
/// from where a failure left it.
class Download {
public:
  struct Plan {
    std::uint64_t size;
    /// No range that is asked for reaches over the end of a block.
    std::uint64_t block_bytes;
    /// It is called for each connection.
    std::function<FetchRange()> connect;
    /// It is thrown if the store has fewer bytes than it should.
    Error too_short;
  };

  Download(Plan plan, Transfer& transfer);

  /// Reading waits for the bytes, and throws if they cannot be had. Only the owner's task may read.
  [[nodiscard]] Source source();

private:
  void fetch_blocks(const Pulse& pulse);
  void keep(std::uint64_t offset, std::string_view bytes);
  [[nodiscard]] std::uint64_t end_of(std::size_t block) const;
  [[nodiscard]] std::uint64_t first_missing_in(std::size_t block);

  Plan plan_;
  Transfer& transfer_;
  SpoolFile file_;
  std::mutex mutex_;
  /// For each block, where the bytes that it still lacks start.
  std::vector<std::uint64_t> first_missing_;
  std::atomic<std::size_t> next_block_ = 0;
  /// It comes last, so that its tasks have ended before the rest is destroyed.
  SideTasks fetchers_;
};

}  // namespace holdfast
