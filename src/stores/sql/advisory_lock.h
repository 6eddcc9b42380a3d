#pragma once

#include "lock/lock.h"
#include "lock/request.h"
#include "stores/sql/shared_connection.h"

namespace holdfast {

/// An advisory lock, on a connection of its own. The lease is the time for which the server lets that
/// connection be idle. Closing it frees the lock, so once the lock is held only `release` does that.
class AdvisoryLock final : public Lock {
public:
  /// `spare` is for ending the lock's session when its own connection has failed.
  AdvisoryLock(const SqlServer& server, SharedConnection& spare, const std::string& name,
               const std::string& id, const LockRequest& request, const Runtime& runtime);

  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override;
  std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) override;
  std::optional<Loss> check(Deadline deadline) override;
  Release release(Deadline deadline) override;
  [[nodiscard]] std::vector<Grant> grants() const override { return {grant_}; }
  Events wakeups() override { return connection_ ? Events{connection_.get()} : Events{}; }

private:
  enum class Stage { outside, waiting, holding, unlocking };

  std::variant<Held, Busy> ask(const Attempt& attempt, Deadline deadline);
  std::variant<Held, Busy> go_on_waiting(const Attempt& attempt, Deadline deadline);
  void open_session(Duration ttl, Deadline deadline);
  [[nodiscard]] Statement lock_statement(bool wait) const;
  bool was_granted(const SqlResult& result) const;
  Held confirm_grant(Duration ttl, Deadline deadline);
  std::optional<Loss> heartbeat(Instant until, Deadline deadline);
  bool end_own_session(Deadline deadline);
  void try_to_end_own_session(Deadline deadline);
  void note_holders(SqlConnection& connection, Deadline deadline);
  bool look_around(Deadline deadline);
  [[nodiscard]] Statement signed_as_ours(Statement statement) const;
  [[nodiscard]] StoreTime server_time() const;
  void disconnect();

  const SqlServer& server_;
  SharedConnection& spare_;
  Runtime runtime_;
  AdvisoryRequest advisory_;
  Party self_;
  Grant grant_;
  Busy busy_;
  std::unique_ptr<SqlConnection> connection_;
  std::string session_;
  Duration server_ahead_{};
  Stage stage_ = Stage::outside;
  Instant until_;
  Instant next_look_;
  int failed_looks_ = 0;
  bool release_unanswered_ = false;
};

}  // namespace holdfast
