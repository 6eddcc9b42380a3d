#pragma once

#include <cstdint>
#include <optional>
#include <string>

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

  [[nodiscard]] bool succeeded() const { return state == State::finished && exit_code == 0; }
};

enum class OnAbandon { fail, retry };

/// Whether a result is the caller's answer. If not, the script is run again. `raced` says that the caller was
/// part of the same race as the winner, and so shares its failure.
bool settles(const Result& result, bool raced, OnAbandon on_abandon);

bool in_same_run_attempt(const JobRef& one, const JobRef& other);

/// Blanks the commands that named `masks`, and notes those of them that remain in the outputs.
void conceal(Result& result, const Masks& masks);

}  // namespace holdfast
