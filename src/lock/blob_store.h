#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/stream.h"

namespace holdfast {

struct BlobId {
  /// The name of the result that it belongs to, beside whose record it is kept.
  std::string name;
  /// Never used for other bytes.
  std::string id;
};

/// Unchanging values of some megabytes or more. Each call is one attempt, which has no deadline and fails if
/// it stalls.
class BlobStore {
public:
  virtual ~BlobStore() = default;

  virtual void put(const BlobId& id, const Source& source, const Pulse& pulse) = 0;

  /// False if there is no such blob.
  virtual bool get(const BlobId& id, const ByteRange& range, const PlacedSink& sink, const Pulse& pulse) = 0;

  /// An absent blob is no error.
  virtual void remove(const BlobId& id) = 0;

  /// The same blobs over a connection of its own, for another task. Any task may call this.
  [[nodiscard]] virtual std::unique_ptr<BlobStore> another_connection() const = 0;

  /// The folder that holds the blobs and the records, if they are on this machine.
  [[nodiscard]] virtual std::optional<std::string> folder() const { return std::nullopt; }
};

}  // namespace holdfast
