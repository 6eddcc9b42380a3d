#pragma once

#include "lock/blob_store.h"
#include "once/result.h"
#include "once/transfer/download.h"
#include "once/transfer/upload.h"

namespace holdfast {

/// A result's archive in a store. It is kept as a blob for each block. Unlike a multipart upload, that needs
/// no more of a store or a role than a record does, and leaves nothing that cannot be seen and deleted.
class StoredArchive {
public:
  /// `blobs` must outlive it.
  StoredArchive(BlobStore& blobs, std::string key, SharedFiles files)
      : blobs_(&blobs), key_(std::move(key)), files_(std::move(files)) {}

  void upload(const Blocks& archive, Transfer& transfer) const;

  /// Its fetches throw `if_gone` if a blob is missing.
  [[nodiscard]] FetchRange connect(const Error& if_gone) const;

  /// Any task may call this.
  void remove(const Runtime& runtime) const;

private:
  [[nodiscard]] BlobId blob_of(std::size_t block) const;
  [[nodiscard]] std::uint64_t blob_bytes() const { return files_.block_size.value_or(UINT64_MAX); }

  BlobStore* blobs_;
  std::string key_;
  SharedFiles files_;
};

}  // namespace holdfast
