#include "stores/sql/foreign_lock.h"

#include <fmt/core.h>

#include "base/text.h"
#include "stores/sql/sessions.h"

namespace holdfast {
namespace {

class ForeignAdvisoryLock final : public Lock {
public:
  ForeignAdvisoryLock(const SqlServer& server, SharedConnection& connection, Key key, bool recorded)
      : server_(server), connection_(connection), key_(std::move(key)), recorded_(recorded) {}

  std::variant<Held, Busy> take(const Attempt& /*attempt*/, Deadline /*deadline*/) override {
    throw refusal();
  }
  std::variant<Held, Loss> renew(const Renewal& /*renewal*/, Deadline deadline) override {
    return loss_or_refusal(deadline);
  }
  std::optional<Loss> check(Deadline deadline) override { return loss_or_refusal(deadline); }
  [[nodiscard]] std::vector<Grant> grants() const override { return {{.key = key_}}; }

  Release release(Deadline deadline) override {
    if (!recorded_) {
      if (has_session(deadline)) throw refusal();
      return {ReleaseOutcome::not_held};
    }
    connection_.use(deadline,
                    [&](SqlConnection& open) { end_session_of_hold(server_, open, key_.id, deadline); });
    // A dead holder's session is gone already. Only the record can say whether it still held the lock.
    return {ReleaseOutcome::released};
  }

private:
  bool has_session(Deadline deadline) {
    return connection_.use(deadline, [&](SqlConnection& open) {
      return !sessions_of_holds(server_, open, {key_.id}, deadline).empty();
    });
  }

  Loss loss_or_refusal(Deadline deadline) {
    if (has_session(deadline)) throw refusal();
    return {Loss::Kind::lost, "it was released or unlocked, or it ran out"};
  }

  [[nodiscard]] Error refusal() const {
    return {Fault::usage,
            fmt::format("The classic lock {} on {} belongs to its holder's connection, so a key cannot "
                        "release or renew it from elsewhere.",
                        quote(key_.name), server_.label),
            "End the holder, or use `holdfast unlock NAME --force --now`. For keys that work anywhere, leave "
            "protocol=classic out of the holder's URL."};
  }

  const SqlServer& server_;
  SharedConnection& connection_;
  Key key_;
  bool recorded_;
};

}  // namespace

std::unique_ptr<Lock> new_foreign_advisory_lock(const SqlServer& server, SharedConnection& connection,
                                                const Key& key, bool recorded) {
  return std::make_unique<ForeignAdvisoryLock>(server, connection, key, recorded);
}

}  // namespace holdfast
