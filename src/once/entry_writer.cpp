#include "once/entry_writer.h"

#include "base/error.h"
#include "github/cache_errors.h"
#include "once/transfer/upload.h"

namespace holdfast {
namespace {

/// How long the service may go on refusing to finalize a good upload.
constexpr Duration finalize_timeout = 10s;
/// The service may be slow to finalize a large entry, and refuses to do it twice, so its answer is waited for.
constexpr Duration longest_finalize = 2min;
constexpr int most_publication_tries = 5;

struct UploadUrlRefused {};

void expect_taken(bool is_taken) {
  if (!is_taken) throw UploadUrlRefused();
}

}  // namespace

EntryOutcome EntryWriter::reserve(Deadline deadline) {
  try {
    if (!signed_url_) signed_url_ = cache_->reserve(key_, deadline);
  } catch (const Error& error) {
    unanswered_ = unanswered_ || error.fault() == Fault::unreachable;
    throw;
  }
  if (signed_url_) return EntryOutcome::ours;
  return unanswered_ ? EntryOutcome::in_doubt : EntryOutcome::taken;
}

void EntryWriter::check_that_reserving_excludes(Deadline deadline) {
  if (cache_->reserve(key_, deadline)) throw cache_reserves_twice();
}

bool EntryWriter::upload(const Source& body, Transfer& transfer) {
  const HttpUrl& url = *signed_url_;
  const std::size_t blocks = count_blocks(body.size, transfer_block_bytes);
  const Pulse& own_pulse = transfer.progress().pulse();
  const auto send_whole = [&](std::size_t /*number*/, const Source& whole, const Pulse& pulse) {
    expect_taken(cache_->upload(url, whole, pulse));
  };
  const auto connect = [&]() -> SendBlock {
    return [&url, own = cache_->another_connection()](std::size_t number, const Source& block,
                                                      const Pulse& pulse) mutable {
      expect_taken(own.upload_block(url, number, block, pulse));
    };
  };
  try {
    blocks == 1 ? upload_whole(body, transfer, send_whole)
                : upload_in_blocks(body, transfer_block_bytes, transfer, connect);
    if (blocks > 1)
      transfer.keep_trying(own_pulse, [&] { expect_taken(cache_->join_blocks(url, blocks, own_pulse)); });
  } catch (const UploadUrlRefused&) {
    return false;
  }
  return true;
}

EntryOutcome EntryWriter::write(const Source& body, Clock& clock, Duration each_request, Transfer* transfer) {
  if (const auto outcome = reserve(clock.now() + each_request); outcome != EntryOutcome::ours) return outcome;
  uploaded_ = uploaded_ || (transfer != nullptr ? upload(body, *transfer) : cache_->upload(*signed_url_, body, {}));
  if (!uploaded_) return EntryOutcome::spoiled;
  const Instant end = clock.now() + (transfer != nullptr ? longest_finalize : 2 * each_request);
  if (cache_->finalize(key_, body.size, end, transfer != nullptr ? transfer->progress().pulse() : Pulse())) return EntryOutcome::ours;
  first_refused_ = first_refused_.value_or(clock.now());
  if (clock.now() >= *first_refused_ + finalize_timeout) return EntryOutcome::spoiled;
  throw Error(Fault::unreachable, "The Actions cache does not find what was just uploaded.",
              "Re-run the job.");
}

Publication::Publication(CacheClient& cache, CacheKey prefix, InDoubt in_doubt)
    : cache_(&cache), prefix_(std::move(prefix)), in_doubt_(in_doubt), writer_(writer_for_this_try()) {}

EntryWriter Publication::writer_for_this_try() const {
  return {*cache_, {prefix_.key + std::to_string(tries_), prefix_.version}};
}

bool Publication::write(const Source& body, Clock& clock, Duration each_request, Transfer* transfer) {
  while (tries_ < most_publication_tries) {
    const EntryOutcome outcome = writer_.write(body, clock, each_request, transfer);
    if (outcome == EntryOutcome::ours) return true;
    if (outcome == EntryOutcome::taken) return false;
    if (outcome == EntryOutcome::in_doubt && in_doubt_ == InDoubt::give_way) return false;
    ++tries_;
    writer_ = writer_for_this_try();
  }
  throw Error(Fault::unusable, "The Actions cache keeps failing to take an upload.",
              "Check that the runner can reach its blob storage, and re-run the job.");
}

}  // namespace holdfast
