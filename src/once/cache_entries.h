#pragma once

#include <optional>
#include <string>

#include "once/cached_files.h"
#include "once/classic_reservation.h"
#include "once/entry_writer.h"
#include "once/result_format.h"

namespace holdfast {

/// The entries that one key has in the Actions cache, on one git ref. Their names are a stored format.
class CacheEntries {
public:
  /// Of an encoded result. It has room for the largest stdout.
  static constexpr std::size_t capacity = std::size_t{128} << 20;

  CacheEntries(CacheClient& cache, std::string key, std::string ref, const Runtime& runtime);

  [[nodiscard]] EntryWriter claim(int attempt) const;
  /// Only ever reserved.
  [[nodiscard]] EntryWriter gate(int attempt) const;
  [[nodiscard]] Publication result(int attempt, Publication::InDoubt in_doubt) const;
  /// Stands in for a result that was reserved, or awaited, and never came.
  [[nodiscard]] Publication lapse(int attempt) const;

  /// For a person who wants to delete them.
  [[nodiscard]] std::string describe_all() const;

  /// One lookup. It gives any attempt's success, else this attempt's result or lapse, else its claim if
  /// wanted.
  std::optional<Result> look(int attempt, bool for_claim, Deadline deadline);

  /// One lookup, of the entry that cnuss/actions-run-once uses.
  std::optional<ClassicResult> look_for_classic_result(Deadline deadline);

  /// Keeps cnuss/actions-run-once from running the script, and has it wait for `publish`.
  ClassicReservation::Owner reserve_classic_entry(Deadline deadline);

  // These take as many requests as they need.

  /// For the winner of `attempt`. Throws if others will not get this result.
  void publish(int attempt, const Result& result);
  void put_files(const std::string& id, const Blocks& archive, ProgressMeter& progress);
  /// Waits out the lag of lookups, with `pause` between them. Throws `if_gone` after that.
  CachedFiles find_files(const Result& result, Duration pause, const Error& if_gone, const Pulse& pulse);

private:
  [[nodiscard]] CacheKey named(std::string_view suffix) const;
  [[nodiscard]] CacheKey named(int attempt, std::string_view suffix) const;
  [[nodiscard]] std::optional<CacheKey> classic_key() const;
  Source read(const CacheHit& hit);
  bool write_with_retries(Publication publication, const Blocks& body, ProgressMeter& progress);
  bool write_result(Publication publication, const Source& encoded);
  bool advertise_success(const Source& encoded);
  void finish_classic_entry(const Result& outcome);

  CacheClient& cache_;
  std::string key_;
  std::string ref_;
  std::string prefix_;
  std::string version_;
  Runtime runtime_;
  /// None if the key is too long for that Action.
  std::optional<ClassicReservation> classic_;
};

}  // namespace holdfast
