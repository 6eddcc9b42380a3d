// Writing to the Actions cache takes three requests. After a transient error, the same call carries on.
#pragma once

#include <optional>

#include "github/cache_client.h"
#include "once/transfer/upload.h"

namespace holdfast {

enum class EntryOutcome {
  /// Reserved by this writer and, after `write`, finalized.
  ours,
  /// Reserved by somebody else.
  taken,
  /// Reserved, perhaps by a request of ours whose reply was lost. If so, nobody can ever finalize it.
  in_doubt,
  /// Reserved by this writer, which could not finalize it or cannot tell whether it did.
  spoiled,
};

class EntryWriter {
public:
  EntryWriter(CacheClient& cache, CacheKey key) : cache_(&cache), key_(std::move(key)) {}

  [[nodiscard]] bool reserved() const { return signed_url_.has_value(); }

  EntryOutcome reserve(Deadline deadline);

  /// Asks for the reservation again, and throws if the server grants it or does not answer as GitHub's does.
  void check_that_reserving_excludes(Deadline deadline);

  /// Reserves, uploads and finalizes something small. `each_request` bounds the short requests.
  EntryOutcome write(const Source& body, Clock& clock, Duration each_request);

  /// The same for a body of any size, whose upload is retried here.
  EntryOutcome write(const Blocks& body, Transfer& transfer);

private:
  /// Returns the size, or nothing if the URL is refused.
  std::optional<std::uint64_t> upload(const Blocks& body, Transfer& transfer);
  EntryOutcome finalize(Clock& clock, Duration timeout, const Pulse& pulse);

  CacheClient* cache_;
  CacheKey key_;
  std::optional<HttpUrl> signed_url_;
  bool unanswered_ = false;
  std::optional<std::uint64_t> uploaded_bytes_;
  std::optional<Instant> first_refused_;
};

/// An entry that can have several tries, as PREFIX0, PREFIX1 and so on, and is looked up by the prefix. Who
/// gets to write is decided by the first.
class Publication {
public:
  enum class InDoubt {
    /// For a writer with whom nobody competes, or only those who would write the same.
    try_again,
    give_way,
  };

  Publication(CacheClient& cache, CacheKey prefix, InDoubt in_doubt);

  /// These are false if it is left to another writer.
  bool write(const Source& body, Clock& clock, Duration each_request);
  bool write(const Blocks& body, Transfer& transfer);

private:
  bool write_by(const std::function<EntryOutcome()>& use_writer);
  [[nodiscard]] EntryWriter writer_for_this_try() const;

  CacheClient* cache_;
  CacheKey prefix_;
  InDoubt in_doubt_;
  int tries_ = 0;
  EntryWriter writer_;
};

}  // namespace holdfast
