#include "once/entry_writer.h"

#include "base/error.h"
#include "github/cache_errors.h"

namespace holdfast {
namespace {

/// How long the service may go on refusing to finalize a good upload.
constexpr Duration finalize_timeout = 10s;
constexpr int most_publication_tries = 5;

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

EntryOutcome EntryWriter::write(const Source& body, Clock& clock, Duration each_request, const Pulse& pulse) {
  if (const auto outcome = reserve(clock.now() + each_request); outcome != EntryOutcome::ours) return outcome;
  uploaded_ = uploaded_ || cache_->upload(*signed_url_, body, pulse);
  if (!uploaded_) return EntryOutcome::spoiled;
  if (cache_->finalize(key_, body.size, clock.now() + each_request)) return EntryOutcome::ours;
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

bool Publication::write(const Source& body, Clock& clock, Duration each_request, const Pulse& pulse) {
  while (tries_ < most_publication_tries) {
    const EntryOutcome outcome = writer_.write(body, clock, each_request, pulse);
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
