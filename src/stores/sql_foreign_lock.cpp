#include "stores/sql_foreign_lock.h"

#include <fmt/core.h>

#include "base/text.h"
#include "stores/sql_sessions.h"

namespace holdfast {
namespace {

class ForeignAdvisoryLock final : public Lock {
public:
  ForeignAdvisoryLock(const SqlServer& server, SharedConnection& connection, Key key, bool recorded, Log& log)
      : server_(server), connection_(connection), key_(std::move(key)), recorded_(recorded), log_(log) {}

  std::variant<Held, Busy> take(const Attempt& /*attempt*/, Deadline /*deadline*/) override {
    throw refusal();
  }
  std::variant<Held, Loss> renew(const Renewal& /*renewal*/, Deadline deadline) override {
    return loss_or_refusal(deadline);
  }
  std::optional<Loss> check(Deadline deadline) override { return loss_or_refusal(deadline); }
  [[nodiscard]] std::vector<Grant> grants() const override { return {{.key = key_}}; }

  ReleaseOutcome release(Deadline deadline) override {
    if (const auto session = find_session(deadline)) {
      if (!recorded_) throw refusal();
      ended_session_ = true;
      connection_.use(deadline,
                      [&](SqlConnection& open) { open.run(server_.end_session(*session), deadline); });
    }
    if (ended_session_) return ReleaseOutcome::released;
    if (!recorded_) return ReleaseOutcome::not_held;
    log_.info(
        fmt::format("The advisory lock of {} had ended with its holder's connection. Only its record was "
                    "left to release.",
                    quote(key_.name)));
    return ReleaseOutcome::lapsed;
  }

private:
  std::optional<std::int64_t> find_session(Deadline deadline) {
    const auto sessions = connection_.use(
        deadline, [&](SqlConnection& open) { return sessions_of_holds(server_, open, {key_.id}, deadline); });
    return sessions.empty() ? std::nullopt : std::optional(sessions.begin()->first);
  }

  Loss loss_or_refusal(Deadline deadline) {
    if (find_session(deadline)) throw refusal();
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
  Log& log_;
  /// Set before the request leaves, since its reply may be lost.
  bool ended_session_ = false;
};

}  // namespace

std::unique_ptr<Lock> new_foreign_advisory_lock(const SqlServer& server, SharedConnection& connection,
                                                const Key& key, bool recorded, Log& log) {
  return std::make_unique<ForeignAdvisoryLock>(server, connection, key, recorded, log);
}

}  // namespace holdfast
