#include "once/cache_entries.h"

#include <fmt/core.h>

#include <cctype>

#include "base/limits.h"
#include "base/retry.h"
#include "base/text.h"
#include "net/digest.h"
#include "once/spool.h"

namespace holdfast {
namespace {

/// Long enough for several rounds of the rate limit.
constexpr Duration cache_write_timeout = 4min;
constexpr Duration cache_extra_timeout = 20s;
constexpr std::size_t longest_shown_key = 200;

/// Only for people who list the cache. The version tells keys apart.
std::string shown_in_cache(std::string_view key) {
  std::string shown(trim(key).substr(0, longest_shown_key));
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '.' && byte != '_'; }, '-');
  return shown;
}

}  // namespace

// With the ref in the version, a lookup cannot fall back on the default branch's entries.
CacheEntries::CacheEntries(CacheClient& cache, std::string key, std::string ref, const Runtime& runtime)
    : cache_(cache),
      key_(std::move(key)),
      ref_(std::move(ref)),
      prefix_(fmt::format("holdfast-once/{}/", shown_in_cache(key_))),
      version_(to_hex(sha256(fmt::format("holdfast-once\n{}\n{}", ref_, trim(key_))))),
      runtime_(runtime) {
  if (const auto classic = classic_key())
    classic_.emplace(EntryWriter(cache_, named("classic")), EntryWriter(cache_, *classic));
}

CacheKey CacheEntries::named(std::string_view suffix) const {
  return {prefix_ + std::string(suffix), version_};
}

CacheKey CacheEntries::named(int attempt, std::string_view suffix) const {
  return named(fmt::format("{}/{}", attempt, suffix));
}

std::optional<CacheKey> CacheEntries::classic_key() const {
  if (key_.size() > CacheClient::longest_key) return std::nullopt;
  return CacheKey{key_, to_hex(sha256("run-once-v1:" + key_))};
}

EntryWriter CacheEntries::claim(int attempt) const { return {cache_, named(attempt, "claim")}; }

EntryWriter CacheEntries::gate(int attempt) const { return {cache_, named(attempt, "gate")}; }

Publication CacheEntries::result(int attempt, Publication::InDoubt in_doubt) const {
  return {cache_, named(attempt, "result/"), in_doubt};
}

Publication CacheEntries::lapse(int attempt) const {
  return {cache_, named(attempt, "lapse/"), Publication::InDoubt::try_again};
}

std::optional<Result> CacheEntries::look(int attempt, bool for_claim, Deadline deadline) {
  std::vector prefixes{named("success/").key, named(attempt, "result/").key, named(attempt, "lapse/").key};
  if (for_claim) prefixes.push_back(named(attempt, "claim").key);
  const auto hit = cache_.look_up(prefixes, version_, deadline);
  if (!hit) return std::nullopt;
  return decode_entry(read(*hit), "the Actions cache entry " + quote(hit->key));
}

std::optional<ClassicResult> CacheEntries::look_for_classic_result(Deadline deadline) {
  const auto key = classic_key();
  const auto hit = key ? cache_.look_up({key->key}, key->version, deadline) : std::nullopt;
  if (!hit) return std::nullopt;
  return decode_classic_result(bytes_of(read(*hit)), ref_);
}

ClassicReservation::Owner CacheEntries::reserve_classic_entry(Deadline deadline) {
  return classic_ ? classic_->reserve(deadline) : ClassicReservation::Owner::this_job;
}

std::string CacheEntries::describe_all() const {
  const std::string classic = classic_key() ? fmt::format("is {} or ", quote(key_)) : "";
  return fmt::format("every Actions cache entry of {} whose key {}starts with {}", printable(ref_), classic,
                     quote(prefix_));
}

/// An entry that is listed exists. Taken for absent, it could have a live winner or a success passed over.
Source CacheEntries::read(const CacheHit& hit) {
  Spool bytes;
  ProgressMeter progress("Downloading the result", 0, {}, runtime_);
  Transfer transfer(cache_extra_timeout, progress, runtime_);
  const auto keep = [&](std::uint64_t offset, std::string_view more) {
    // A server that ignores ranges starts again from the top.
    if (offset + more.size() <= bytes.size()) return;
    more.remove_prefix(bytes.size() - offset);
    bytes.append(more);
    progress.add(std::ssize(more));
    transfer.note_advance();
    if (bytes.size() <= capacity + limits::reply_bytes) return;
    throw Error(Fault::unusable,
                fmt::format("The Actions cache entry {} is over the limit of {} MiB.", quote(hit.key),
                            capacity >> 20),
                "Use another key, or delete the entry.");
  };
  bool is_handed_over = false;
  const auto fetch_the_rest = [&] {
    is_handed_over = cache_.download(hit, {bytes.size()}, keep, progress.pulse());
  };
  try {
    fetch_the_rest();
  } catch (const Error& error) {
    // With nothing to lose, the next try is left to the caller, who has a timeout to keep.
    if (bytes.size() == 0 || !error.transient()) throw;
    transfer.keep_trying(progress.pulse(), fetch_the_rest);
  }
  if (is_handed_over) return bytes.finish();
  throw Error(Fault::unreachable,
              fmt::format("The Actions cache lists the entry {}, but does not hand it over.", quote(hit.key)),
              "Check that the runner can reach its blob storage, and re-run the job. If that lasts, delete "
              "the entry.");
}

bool CacheEntries::write_with_retries(Publication publication, const Blocks& body, ProgressMeter& progress) {
  Transfer transfer(cache_write_timeout, progress, runtime_);
  bool is_ours = false;
  transfer.keep_trying(progress.pulse(), [&] { is_ours = publication.write(body, transfer); });
  return is_ours;
}

bool CacheEntries::write_result(Publication publication, const Source& encoded) {
  ProgressMeter progress("Uploading the result", encoded.size, {}, runtime_);
  return write_with_retries(std::move(publication), blocks_of(encoded), progress);
}

void CacheEntries::publish(int attempt, const Result& outcome) {
  const Source encoded = encode_entry(outcome);
  const bool ended_attempt = write_result(result(attempt, Publication::InDoubt::try_again), encoded);
  const bool advertised = outcome.succeeded() && advertise_success(encoded);
  if (outcome.succeeded() && !ended_attempt && !advertised) {
    throw Error(Fault::unusable, "Another job took this one for dead, and ended its attempt.",
                "That job's result will stand, so check what running the work twice did.");
  }
  if (!ended_attempt)
    runtime_.log.warning("Another job had taken this one for dead, so the script may run again.");
  finish_classic_entry(outcome);
}

/// A newcomer finds this copy in one lookup, even after the earlier attempts have been evicted.
bool CacheEntries::advertise_success(const Source& encoded) {
  try {
    return write_result({cache_, named("success/"), Publication::InDoubt::try_again}, encoded);
  } catch (const Error& error) {
    runtime_.log.warning(fmt::format("Could not store a second copy of the result. {}", error.what()));
    return false;
  }
}

void CacheEntries::finish_classic_entry(const Result& outcome) {
  if (!classic_ || !classic_->is_ours()) return;
  try {
    const Source body = encode_classic_result(outcome, ref_, capacity);
    ProgressMeter progress("Uploading a copy of the result", body.size, {}, runtime_);
    Transfer transfer(cache_extra_timeout, progress, runtime_);
    transfer.keep_trying(progress.pulse(), [&] { classic_->finish(body, transfer); });
  } catch (const Error& error) {
    runtime_.log.warning(
        fmt::format("Could not store a copy of the result for cnuss/actions-run-once. {}", error.what()));
  }
}

void CacheEntries::put_files(const std::string& id, const Blocks& archive, ProgressMeter& progress) {
  const CacheKey prefix = named(fmt::format("files/{}/", id));
  if (write_with_retries({cache_, prefix, Publication::InDoubt::try_again}, archive, progress)) return;
  throw Error(
      Fault::unusable,
      fmt::format("The files could not be shared: the Actions cache says that {} is reserved already.",
                  quote(prefix.key)),
      "Re-run the job. If it happens again, check that no proxy sends requests twice.");
}

CachedFiles CacheEntries::find_files(const Result& result, Duration pause, const Error& if_gone,
                                     const Pulse& pulse) {
  const Duration lag_left = std::clamp<Duration>(result.time + longest_cache_lag - cache_time(runtime_.clock),
                                                 cache_extra_timeout, longest_cache_lag);
  CachedFiles files(cache_, named(fmt::format("files/{}/", result.files->id)), {lag_left, pause, if_gone},
                    runtime_);
  files.find(pulse);
  return files;
}

}  // namespace holdfast
