#include "stores/sql/advisory_gate.h"

#include "stores/sql/sessions.h"

namespace holdfast {
namespace {

/// The server cannot wake a caller that does not ask for the lock.
constexpr Duration gate_poll = 500ms;

class AdvisoryGate final : public Lock {
public:
  AdvisoryGate(const SqlServer& server, SharedConnection& connection, std::string name, LockRequest request)
      : server_(server), connection_(connection), name_(std::move(name)), request_(std::move(request)) {}

  std::variant<Held, Busy> take(const Attempt& /*attempt*/, Deadline deadline) override {
    LockStatus status = connection_.use(deadline, [&](SqlConnection& connection) {
      return advisory_status(name_, ask_facts(server_, connection, deadline).now,
                             advisory_sessions(server_, connection, advisory_key_of(name_), deadline));
    });
    if (request_.admits_others())
      std::erase_if(status.holders, [](const Party& party) { return party.shared; });
    if (status.holders.empty()) return Held{never};
    status.waiters.clear();
    return Busy{.status = std::move(status), .pause = std::min(request_.longest_poll_at({}), gate_poll)};
  }

  std::variant<Held, Loss> renew(const Renewal& /*renewal*/, Deadline /*deadline*/) override {
    return Held{never};
  }
  std::optional<Loss> check(Deadline /*deadline*/) override { return std::nullopt; }
  Release release(Deadline /*deadline*/) override { return {ReleaseOutcome::released}; }
  [[nodiscard]] bool may_be_granted() const override { return false; }
  [[nodiscard]] std::vector<Grant> grants() const override { return {}; }

private:
  const SqlServer& server_;
  SharedConnection& connection_;
  std::string name_;
  LockRequest request_;
};

}  // namespace

std::unique_ptr<Lock> new_advisory_gate(const SqlServer& server, SharedConnection& connection,
                                        const std::string& name, const LockRequest& request) {
  return std::make_unique<AdvisoryGate>(server, connection, name, request);
}

}  // namespace holdfast
