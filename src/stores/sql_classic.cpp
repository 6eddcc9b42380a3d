#include "stores/sql_classic.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "stores/sql_advisory_lock.h"
#include "stores/sql_sessions.h"

namespace holdfast {
namespace {

constexpr std::string_view bare_key_prefix = "advisory-key=";

std::int64_t key_to_inspect(const std::string& name) {
  const auto bare =
      name.starts_with(bare_key_prefix) ? parse_integer(name.substr(bare_key_prefix.size())) : std::nullopt;
  return bare.value_or(advisory_key_of(name));
}

/// A name that `key_to_inspect` turns back into `key`.
std::string name_to_show(std::int64_t key, const std::vector<AdvisorySession>& sessions) {
  for (const auto& session : sessions) {
    if (!session.name.empty() && key_to_inspect(session.name) == key) return session.name;
  }
  return fmt::format("{}{}", bare_key_prefix, key);
}

/// A key gives no hold on another process's connection. All that it can show is that the hold is over.
class ForeignAdvisoryLock final : public Lock {
public:
  ForeignAdvisoryLock(const SqlServer& server, Key key) : server_(server), key_(std::move(key)) {}

  std::variant<Held, Busy> take(const Attempt& /*attempt*/, Deadline /*deadline*/) override {
    throw refusal();
  }
  std::variant<Held, Loss> renew(const Renewal& /*renewal*/, Deadline /*deadline*/) override {
    throw refusal();
  }
  std::optional<Loss> check(Deadline /*deadline*/) override { throw refusal(); }
  [[nodiscard]] std::vector<Grant> grants() const override { return {{.key = key_}}; }

  ReleaseOutcome release(Deadline deadline) override {
    const auto connection = server_.connect(deadline);
    ask_facts(server_, *connection, deadline);
    if (connection->run(server_.is_session_alive(key_.id), deadline).is_true()) throw refusal();
    return ReleaseOutcome::not_held;
  }

private:
  [[nodiscard]] Error refusal() const {
    return {Fault::usage,
            fmt::format("The classic lock {} on {} belongs to its holder's connection, so a key cannot "
                        "release or renew it from elsewhere.",
                        quote(key_.name), server_.label),
            "End the holder, or use `holdfast unlock NAME --force`. For keys that work anywhere, set "
            "protocol=queue for every caller of this lock."};
  }

  const SqlServer& server_;
  Key key_;
};

class SqlClassic final : public ClassicStore {
public:
  SqlClassic(std::shared_ptr<const SqlServer> server, const Runtime& runtime)
      : server_(std::move(server)), runtime_(runtime) {}

  [[nodiscard]] Abilities abilities() const override {
    return {.shared = server_->dialect.shared_locks, .advisory_key = true};
  }

  void refuse_clashing(const std::vector<std::string>& names) const override {
    std::map<std::int64_t, std::string> names_by_key;
    for (const auto& name : names) {
      const auto& [key, first] = *names_by_key.try_emplace(advisory_key_of(name), name).first;
      if (first == name) continue;
      throw Error(Fault::usage,
                  fmt::format("The names {} and {} have the same advisory key, {}, so they are one lock.",
                              quote(first), quote(name), key),
                  "Give only one of them, or rename one.");
    }
  }

  std::unique_ptr<Lock> new_lock(const std::string& name, const std::string& id, const Claim& claim,
                                 Fellows /*fellows*/) override {
    return std::make_unique<AdvisoryLock>(*server_, name, id, claim, runtime_);
  }

  std::unique_ptr<Lock> adopt(const Key& key) override {
    return std::make_unique<ForeignAdvisoryLock>(*server_, key);
  }

  LockStatus inspect(const std::string& name, Deadline deadline) override {
    const auto connection = server_->connect(deadline);
    const StoreTime now = ask_facts(*server_, *connection, deadline).now;
    return advisory_status(name, now,
                           advisory_sessions(*server_, *connection, key_to_inspect(name), deadline));
  }

  std::vector<LockStatus> inspect_all(Duration each_request) override {
    const Deadline deadline = runtime_.clock.now() + each_request;
    const auto connection = server_->connect(deadline);
    const StoreTime now = ask_facts(*server_, *connection, deadline).now;
    std::map<std::int64_t, std::vector<AdvisorySession>> by_key;
    for (auto& session : advisory_sessions(*server_, *connection, std::nullopt, deadline))
      by_key[session.key].push_back(std::move(session));
    std::vector<LockStatus> all;
    for (const auto& [key, sessions] : by_key)
      all.push_back(advisory_status(name_to_show(key, sessions), now, sessions));
    return all;
  }

  void evict(const std::string& name, const Party& holder, Deadline deadline) override {
    const auto connection = server_->connect(deadline);
    for (const auto& session : advisory_sessions(*server_, *connection, key_to_inspect(name), deadline)) {
      if (session.granted && session.party.id == holder.id)
        connection->run(server_->end_session(session.number), deadline);
    }
  }

private:
  std::shared_ptr<const SqlServer> server_;
  Runtime runtime_;
};

}  // namespace

std::unique_ptr<ClassicStore> new_sql_classic(std::shared_ptr<const SqlServer> server,
                                              const Runtime& runtime) {
  return std::make_unique<SqlClassic>(std::move(server), runtime);
}

}  // namespace holdfast
