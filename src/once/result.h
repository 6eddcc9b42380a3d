#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/limits.h"
#include "base/stream.h"
#include "github/job_api.h"
#include "github/masks.h"
#include "github/output_file.h"
#include "lock/identity.h"
#include "once/secrets.h"

namespace holdfast {

struct Caller {
  Identity identity;
  JobRef job;
};

/// An archive can be somewhat larger than its files.
inline constexpr std::uint64_t largest_archive = 2 * limits::shared_bytes;

/// The archive of `path`, which is stored by itself.
struct SharedFiles {
  std::string id;
  std::uint64_t size = 0;
  /// It is set if the archive is kept as a blob for each block. All but the last have this size.
  std::optional<std::uint64_t> block_size;
  std::string sha256;
  /// The paths that the winner was given. Empty if the result does not say.
  std::vector<std::string> paths;
};

struct FailedAttempt {
  Caller winner;
  /// None if it was abandoned.
  std::optional<int> exit_code;
};

/// What is known of one attempt at a key.
struct Result {
  enum class State {
    /// A claim: the winner has started, or is about to.
    running,
    finished,
    /// The winner was cancelled or died, perhaps with the work half done.
    abandoned,
    /// Nobody ran the script in this attempt, and nobody will.
    unused,
  };

  State state = State::running;
  /// Of the attempt. It also makes each stored record differ from all before it.
  std::string id;
  Caller winner;
  /// When it came to this state.
  StoreTime time;
  /// When a finished attempt was claimed.
  std::optional<StoreTime> started;
  /// The attempt is unused because cnuss/actions-run-once had reserved the key.
  bool deferred = false;

  int exit_code = 0;
  Source output;
  /// After a failure: the end of stderr, on a store, and then Holdfast's own reason, if it had one.
  std::string errors;
  NamedOutputs outputs;
  /// The secrets that `output` or `outputs` contain, for other jobs to mask.
  Masks masks;
  /// Unless the attempt has succeeded, this only says what it may have left in the store, at most.
  std::optional<SharedFiles> files;
  /// If an output was left out, sentences that say why.
  std::string omission;
  /// It was left out because it holds a secret, and not for its size.
  bool withheld = false;
  /// On a store, which keeps only the latest attempt: how earlier workflow runs failed, oldest first.
  std::vector<FailedAttempt> failures;

  // The rest is for stores only.
  /// The record's own name does not give a long key back.
  std::string key;
  /// Of a success: the latest attempt of `--again`, which is running or did not succeed. It has no output.
  std::shared_ptr<const Result> rerun;
  /// Archives that nobody needs, and that may not have been removed yet.
  std::vector<SharedFiles> leftovers;
  /// The attempt is unused, and only stands in for a result until `prune` has removed its `leftovers`.
  bool pruned = false;

  [[nodiscard]] bool succeeded() const { return state == State::finished && exit_code == 0; }
  [[nodiscard]] const Result& latest_attempt() const { return rerun ? *rerun : *this; }
};

/// Every archive that the record of `result` names, with no more than it takes to remove it.
std::vector<SharedFiles> archives_of(const Result& result);

Result with_rerun(Result success, const Result& attempt);

/// The Actions cache tells no time, so results there are dated by their writers' own clocks. Whatever is
/// decided from those dates has room for a clock that is wrong.
inline StoreTime cache_time(Clock& clock) { return as_store_time(clock.wall()); }

enum class OnAbandon { fail, retry };

/// Whether a result is the caller's answer. If not, the script is run again. `raced` says that the caller was
/// part of the same race as the winner, and so shares its failure.
bool is_answer(const Result& result, bool raced, OnAbandon on_abandon);

bool in_same_run_attempt(const JobRef& one, const JobRef& other);

/// The `failures` for the claim that replaces `last`: those of the latest few run attempts.
std::vector<FailedAttempt> failures_up_to(const Result& last);

/// How the run attempt of `job` failed before `latest` began, if it did. Its output is not kept.
std::optional<Result> earlier_failure(const Result& latest, const JobRef& job);

/// Leaves out stdout or, if that is gone already, the named outputs. `reason` is a sentence. False if there
/// was nothing left to leave out.
bool omit_more(Result& result, const std::string& reason);

/// For a private store: notes the secrets that the outputs hold, so that other jobs mask them.
void note_secrets(Result& result, const KnownSecrets& secrets);

/// For a store that is not private: leaves out each output that holds a secret, and says so in `omission`.
void withhold_secrets(Result& result, const KnownSecrets& secrets);

}  // namespace holdfast
