#pragma once

#include <memory>
#include <optional>

#include "base/error.h"
#include "lock/renewer.h"

namespace holdfast {

/// How the work under a hold ended, as whatever watched over it saw that.
struct WorkEnd {
  /// When the last of it was gone. The default is the moment of `finish`.
  std::optional<Instant> at;
  /// It was asked to stop because the hold's `StopTimes` had come.
  bool was_stopped = false;
  /// Some of it could not be stopped, so the lock must not be released.
  bool goes_on = false;
};

/// How a hold went. Every front end reports this and nothing else.
struct Verdict {
  enum class Ending {
    /// It was released, or handed back if it was borrowed.
    given_up,
    /// The store failed, so the lock frees itself when its time is up. `failure` says so, with the key.
    store_failed,
    /// It is left to run out, because work under it goes on.
    work_goes_on,
  };

  /// Nothing if the lock was held for as long as the work went on.
  std::optional<Loss> loss;
  Ending ending = Ending::given_up;
  std::optional<Error> failure;
};

/// A lock from its grant to the verdict. It must not outlive its `LockStore`. Its destructor ends the
/// renewals, but does not release.
class Hold {
public:
  Hold(std::unique_ptr<Lock> lock, const Term& term, Held held, const Runtime& runtime,
       std::optional<std::string> borrower = {});

  /// A hold whose owner has died, only to be finished. Its end is unknown here, so the store has to say
  /// whether it ran out.
  static Hold inherit(std::unique_ptr<Lock> lock, const Runtime& runtime);

  /// They are in the order in which the caller listed the names.
  [[nodiscard]] const std::vector<Grant>& grants() const { return grants_; }
  [[nodiscard]] std::vector<Key> keys() const { return keys_of(grants_); }
  /// It has the lease as it was at the grant.
  [[nodiscard]] const Term& term() const { return term_; }

  /// The caller's own id, if the hold came as a key.
  [[nodiscard]] const std::optional<std::string>& borrower() const { return borrower_; }

  /// The connections that the lock rests on. Whatever stops the work has to keep them open until it has.
  [[nodiscard]] const std::vector<WaitHandle>& connections() const { return connections_; }

  /// Starts the task that renews and watches the lock. Until `finish`, the store is that task's alone.
  void keep(const Keeping& keeping) { renewer_->start(keeping); }

  /// Any task may call these two. A reader clears `changed` before it reads the standing.
  [[nodiscard]] Standing standing() const { return renewer_->standing(); }
  [[nodiscard]] Flag& changed() const { return renewer_->changed(); }

  /// Renews once, now, and counts a fixed end anew. Throws if the store fails.
  std::optional<Loss> refresh();

  /// The first half of `finish`, which asks the store nothing. It gives a loss that is known already, for a
  /// caller that would tell of it without waiting for the release.
  std::optional<Loss> end_work(const WorkEnd& work);

  /// Ends the renewals, and gives the lock up unless work goes on. A fault of the store is part of the
  /// verdict, and a later call then tries again. Only the first call's `work` counts, except for `goes_on`.
  Verdict finish(const WorkEnd& work = {});

private:
  void give_up();
  std::optional<Loss> loss_shown_by(const Release& release) const;
  void note_failure(const Error& error);

  std::unique_ptr<Lock> lock_;
  Term term_;
  Runtime runtime_;
  std::optional<std::string> borrower_;
  bool is_inherited_ = false;
  std::vector<Grant> grants_;
  std::vector<WaitHandle> connections_;
  std::unique_ptr<Renewer> renewer_;
  /// It is set by the first call of `end_work`.
  std::optional<Instant> work_ended_;
  Verdict verdict_{.ending = Verdict::Ending::store_failed};
};

}  // namespace holdfast
