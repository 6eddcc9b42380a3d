#include "once/stored_archive.h"

#include <fmt/core.h>

#include "base/retry.h"

namespace holdfast {
namespace {

constexpr Duration removal_timeout = 15s;

}  // namespace

BlobId StoredArchive::blob_of(std::size_t block) const {
  return {key_, block == 0 ? files_.id : fmt::format("{}-{}", files_.id, block)};
}

void StoredArchive::upload(const Blocks& archive, Transfer& transfer) const {
  upload_in_blocks(archive, transfer, [this]() -> SendBlock {
    return [this, own = std::shared_ptr(blobs_->another_connection())](
               std::size_t number, const Source& block, const Pulse& pulse) {
      own->put(blob_of(number), block, pulse);
    };
  });
}

FetchRange StoredArchive::connect(const Error& if_gone) const {
  return [*this, if_gone, own = std::shared_ptr(blobs_->another_connection())](
             const ByteRange& range, const PlacedSink& sink, const Pulse& pulse) {
    const std::size_t block = range.start / blob_bytes();
    const std::uint64_t base = block * blob_bytes();
    const auto place = [&](std::uint64_t offset, std::string_view bytes) { sink(base + offset, bytes); };
    if (!own->get(blob_of(block), {range.start - base, range.end.value_or(files_.size) - base}, place, pulse))
      throw Error(if_gone);
  };
}

void StoredArchive::remove(const Runtime& runtime) const {
  const auto own = blobs_->another_connection();
  for (std::size_t block = 0; block < count_blocks(files_.size, blob_bytes()); ++block)
    retry(runtime, removal_timeout, [&](Deadline /*unused*/) { own->remove(blob_of(block)); });
}

}  // namespace holdfast
