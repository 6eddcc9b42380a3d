#include "once/entry_writer.h"

#include "base/retry.h"
#include "github/cache_errors.h"

namespace holdfast {
namespace {

/// How long the service may go on refusing to finalize a good upload.
constexpr Duration finalize_timeout = 10s;
/// Finalizing can be slow, and the service refuses to do it twice, so its answer is waited for.
constexpr Duration longest_large_finalize = 2min;
constexpr Duration longest_small_finalize = 30s;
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

std::optional<std::uint64_t> EntryWriter::upload(const Blocks& body, Transfer& transfer) {
  const HttpUrl& url = *signed_url_;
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
    if (const Source first = body(0).value_or(Source()); first.size < transfer_block_bytes) {
      upload_whole(first, transfer, send_whole);
      return first.size;
    }
    const std::uint64_t size = upload_in_blocks(body, transfer, connect);
    const std::size_t count = count_blocks(size, transfer_block_bytes);
    transfer.keep_trying(own_pulse, [&] { expect_taken(cache_->join_blocks(url, count, own_pulse)); });
    return size;
  } catch (const UploadUrlRefused&) {
    return std::nullopt;
  }
}

EntryOutcome EntryWriter::write(const Source& body, Clock& clock, Duration each_request) {
  if (const auto outcome = reserve(clock.now() + each_request); outcome != EntryOutcome::ours) return outcome;
  if (!uploaded_bytes_ && cache_->upload(*signed_url_, body, {})) uploaded_bytes_ = body.size;
  return finalize(clock, 2 * each_request, {});
}

EntryOutcome EntryWriter::write(const Blocks& body, Transfer& transfer) {
  Clock& clock = transfer.runtime().clock;
  if (const auto outcome = reserve(clock.now() + longest_request); outcome != EntryOutcome::ours)
    return outcome;
  if (!uploaded_bytes_) uploaded_bytes_ = upload(body, transfer);
  const bool is_large = uploaded_bytes_ >= transfer_block_bytes;
  return finalize(clock, is_large ? longest_large_finalize : longest_small_finalize,
                  transfer.progress().pulse());
}

EntryOutcome EntryWriter::finalize(Clock& clock, Duration timeout, const Pulse& pulse) {
  if (!uploaded_bytes_) return EntryOutcome::spoiled;
  if (cache_->finalize(key_, *uploaded_bytes_, clock.now() + timeout, pulse)) return EntryOutcome::ours;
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

bool Publication::write(const Source& body, Clock& clock, Duration each_request) {
  return write_by([&] { return writer_.write(body, clock, each_request); });
}

bool Publication::write(const Blocks& body, Transfer& transfer) {
  return write_by([&] { return writer_.write(body, transfer); });
}

bool Publication::write_by(const std::function<EntryOutcome()>& use_writer) {
  while (tries_ < most_publication_tries) {
    const EntryOutcome outcome = use_writer();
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
