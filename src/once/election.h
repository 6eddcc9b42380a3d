// Decides which job runs the script, on a cache whose only atomic step is a reservation.
//
// Attempts at a key are numbered, and one begins only when the one before is over. To run in an attempt, a
// job must reserve its claim, finalize that so that others can see who it is, and then reserve its gate.
// Anyone who doubts the claim may take the gate first, which proves that nobody ever runs in that attempt.
//
// The job that has the gate then reserves the entry of cnuss/actions-run-once. If that Action has it, the job
// ends its attempt as deferred, and all wait for that Action's result.
//
// Two things are assumed: a finalized entry comes into sight within `longest_cache_lag` and is not evicted
// while it is in use, and a job that GitHub calls completed has stopped.
#pragma once

#include <memory>
#include <optional>

#include "lock/wait.h"
#include "once/cache_entries.h"
#include "once/pace.h"

namespace holdfast {

struct Candidate {
  /// The key is only for messages.
  std::string key;
  Caller caller;
  OnAbandon on_abandon = OnAbandon::fail;
  Pace pace;
};

class Election final : private Awaited {
public:
  /// Nothing renews a win. It lasts as long as GitHub lets a job run.
  static constexpr Duration longest_win = 5 * 24h;

  Election(CacheEntries& entries, JobApi& jobs, Candidate candidate, const Runtime& runtime);

  /// `Held` means that the election is decided: either `answer` is set, or the caller has won.
  WaitOutcome wait(Waiting waiting);

  /// By how much `wait` put off its timeout, to get past a dead winner.
  [[nodiscard]] Duration overtime() const { return overtime_; }

  /// Why the latest lookup failed, if it did.
  [[nodiscard]] const std::string& lookup_fault() const { return lookup_fault_; }

  [[nodiscard]] const std::optional<Result>& answer() const { return answer_; }
  [[nodiscard]] int attempt() const { return round_.number; }

  /// The claim of the current attempt, once it has been seen or won.
  [[nodiscard]] const std::optional<Result>& claim() const { return round_.seen_claim; }

  /// Whether the wait is for a claim or result that is reserved, but not in sight.
  [[nodiscard]] bool awaits_lagging_entry() const {
    return round_.stage == Stage::unseen || round_.stage == Stage::overdue;
  }

  /// Whether the wait is for a job of cnuss/actions-run-once.
  [[nodiscard]] bool awaits_other_action() const { return round_.stage == Stage::deferring; }

private:
  enum class Stage {
    /// Nothing of the attempt has been seen.
    open,
    claiming,
    /// The claim is ours, and the gate is next.
    entering,
    /// The gate is ours. Reserving it again shows whether this server keeps jobs apart.
    testing_server,
    /// The entry of cnuss/actions-run-once is next.
    reserving_classic,
    won,
    /// Waiting for cnuss/actions-run-once to finalize its entry.
    deferring,
    /// The claim is reserved but not in sight, and may be nobody's. When due, its gate is tried.
    unseen,
    watching,
    /// Publishing how the attempt ended.
    closing,
    /// A claim or result should be in sight by `due`. Otherwise its writer is dead.
    overdue,
  };

  /// Who found the key reserved by cnuss/actions-run-once, in the attempts since a script last ran. A job of
  /// another run tries for itself, because that Action's entry may have been evicted since.
  enum class Deferral { none, by_another_run, by_this_run };

  struct Round {
    int number;
    EntryWriter claim;
    EntryWriter gate;
    Result own_claim;
    Stage stage = Stage::open;
    /// When the stage has something to do.
    Instant due;
    std::optional<Result> seen_claim;
    std::optional<Publication> closing;
    Result ending;
    /// The ending stands whoever publishes it.
    bool ending_is_certain = false;
    bool winner_is_gone = false;
  };

  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override;
  WaitOutcome wait_or_withdraw(const Waiting& waiting);
  void withdraw();

  [[nodiscard]] Round new_round(int number) const;
  [[nodiscard]] bool decided() const { return answer_ || round_.stage == Stage::won; }
  [[nodiscard]] bool waits_for_a_look() const;
  [[nodiscard]] Busy busy() const;
  void move_to(Stage stage, Duration delay = {});

  void plan_next_look();
  void look(Deadline deadline);
  void note_claim(Result claim);
  void conclude(Result result);

  void act(Deadline deadline);
  void look_before_claiming(Deadline deadline);
  void write_claim(Duration each_request);
  void enter(Deadline deadline);
  void test_server(Deadline deadline);
  void reserve_classic(Deadline deadline);
  void probe(Deadline deadline);
  void check_on_winner(Deadline deadline);
  void close(Result::State state, Publication publication, bool certain);
  void close_unused();
  void publish_ending(Duration each_request);

  CacheEntries& entries_;
  JobApi& jobs_;
  Candidate candidate_;
  Runtime runtime_;
  Instant started_;
  Instant give_up_ = never;
  Instant next_look_;
  /// When the latest lookup that was answered had been sent.
  std::optional<Instant> looked_at_;
  std::string lookup_fault_;
  Duration overtime_{};
  Round round_;
  Deferral deferral_ = Deferral::none;
  /// What the entry of cnuss/actions-run-once was last seen to hold.
  std::optional<ClassicResult> classic_result_;
  std::optional<Result> answer_;
};

}  // namespace holdfast
