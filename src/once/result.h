#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "github/job_api.h"
#include "github/masks.h"
#include "github/output_file.h"
#include "lock/identity.h"

namespace holdfast {

struct Caller {
  Identity identity;
  JobRef job;
};

/// The tar archive of `path`, which is stored by itself.
struct SharedFiles {
  std::string id;
  std::uint64_t size = 0;
  std::string sha256;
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

  int exit_code = 0;
  std::string output;
  /// The end of stderr, after a failure.
  std::string errors;
  NamedOutputs outputs;
  /// The masked values that `output` or `outputs` contain.
  Masks masks;
  std::optional<SharedFiles> files;
  /// If the output was left out for its size, a sentence that says so.
  std::string omission;
  /// On a store, which keeps only the latest attempt: how earlier workflow runs failed, oldest first.
  std::vector<FailedAttempt> failures;

  [[nodiscard]] bool succeeded() const { return state == State::finished && exit_code == 0; }
};

enum class OnAbandon { fail, retry };

/// Whether a result is the caller's answer. If not, the script is run again. `raced` says that the caller was
/// part of the same race as the winner, and so shares its failure.
bool settles(const Result& result, bool raced, OnAbandon on_abandon);

bool in_same_run_attempt(const JobRef& one, const JobRef& other);

/// The `failures` for the claim that replaces `last`: those of the latest few run attempts.
std::vector<FailedAttempt> failures_up_to(const Result& last);

/// How the run attempt of `job` failed before `latest` began, if it did. Its output is not kept.
std::optional<Result> earlier_failure(const Result& latest, const JobRef& job);

/// Blanks the commands that named `masks`, and notes those of them that remain in the outputs.
void conceal(Result& result, const Masks& masks);

}  // namespace holdfast
