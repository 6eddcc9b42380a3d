#pragma once

#include "lock/lock.h"
#include "lock/request.h"
#include "stores/sql/own_session.h"

namespace holdfast {

/// An advisory lock, in a session of its own. The lease is the time for which the server lets that session be
/// idle. Closing it frees the lock, so once the lock is held only `release` does that.
class AdvisoryLock final : public Lock {
public:
  /// `spare` is for ending the lock's session when its own connection has failed. If the lock `is_half` of a
  /// hold in the record, `spare` is open anyway, and is used to avoid another login.
  AdvisoryLock(const std::shared_ptr<const SqlServer>& server, SharedConnection& spare, bool is_half,
               const std::string& name, const std::string& id, const LockRequest& request,
               const Runtime& runtime);

  /// It starts to log in, and does not wait for that. Later calls keep the session ready.
  void look_ahead(Deadline deadline) override;
  void rest() override;
  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override;
  std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) override;
  std::optional<Loss> check(Deadline deadline) override;
  Release release(Deadline deadline) override;
  [[nodiscard]] std::vector<Grant> grants() const override { return {grant_}; }
  Events wakeups() override { return stage_ != Stage::outside ? Events{&session_} : Events{}; }
  [[nodiscard]] bool may_be_granted() const override {
    return stage_ == Stage::holding || stage_ == Stage::unlocking;
  }

  /// One try, in the session that `look_ahead` opened. Nothing if there is none, or the lock is busy.
  std::optional<Held> try_if_ready(Duration ttl, Deadline deadline);

private:
  enum class Stage { outside, waiting, holding, unlocking };

  std::variant<Held, Busy> ask(const Attempt& attempt, Deadline deadline);
  std::optional<Held> try_in_any_session(Duration ttl, Deadline deadline);
  std::optional<Held> try_once(Duration ttl, Deadline deadline);
  std::variant<Held, Busy> go_on_waiting(const Attempt& attempt, Deadline deadline);
  bool stop_waiting(Deadline deadline);
  [[nodiscard]] Statement lock_statement(bool wait) const;
  [[nodiscard]] bool was_granted(const SqlResult& result) const;
  void note_grant(Duration ttl);
  Held confirm_grant(Duration ttl, Deadline deadline);
  std::optional<Loss> heartbeat(Instant until, Deadline deadline);
  bool end_own_session(Deadline deadline);
  void try_to_end_own_session(Deadline deadline);
  void note_holders(SqlConnection& connection, Deadline deadline);
  bool look_around(Deadline deadline);
  [[nodiscard]] Statement signed_as_ours(Statement statement) const;
  void disconnect();

  const SqlServer& server_;
  SharedConnection& spare_;
  bool is_half_;
  Runtime runtime_;
  AdvisoryRequest advisory_;
  Party self_;
  Grant grant_;
  Busy busy_;
  OwnSession session_;
  Stage stage_ = Stage::outside;
  Instant until_;
  Instant next_look_;
  int failed_looks_ = 0;
  bool release_unanswered_ = false;
};

}  // namespace holdfast
