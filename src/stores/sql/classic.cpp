#include "stores/sql/classic.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/text.h"
#include "lock/listing.h"
#include "lock/queue/record.h"
#include "stores/sql/advisory_gate.h"
#include "stores/sql/advisory_lock.h"
#include "stores/sql/foreign_lock.h"
#include "stores/sql/own_session.h"
#include "stores/sql/sessions.h"

namespace holdfast {
namespace {

/// A waiter that stays away from the record for longer may be taken for dead.
constexpr Duration longest_absence = 2s;

/// A caller that was granted the record has its advisory session well within this.
constexpr Duration time_to_connect = 2s;
constexpr Duration between_looks_for_a_stall = 5s;

/// Waiters up to this place have their advisory session ready, so that no hand-off waits for a login.
constexpr std::size_t places_that_stand_by = 2;

/// The name under which to show the sessions on `key`: that of the record that has one of them, else that of
/// any record with this key, else one that a session tells.
std::string name_to_show(std::int64_t key, const std::vector<AdvisorySession>& sessions,
                         const ClassicProtocol::HolderIds& recorded) {
  std::optional<std::string> of_record;
  for (const auto& [name, ids] : recorded) {
    if (advisory_key_of(name) != key) continue;
    for (const auto& session : sessions) {
      if (std::ranges::count(ids, session.party.id) > 0) return name;
    }
    of_record = name;
  }
  if (of_record) return *of_record;
  for (const auto& session : sessions) {
    if (!session.name.empty() && advisory_key_of(session.name) == key) return session.name;
  }
  return name_of_advisory_key(key);
}

class SqlClassic final : public ClassicProtocol {
public:
  SqlClassic(std::shared_ptr<const SqlServer> server, std::shared_ptr<SharedConnection> connection,
             const Runtime& runtime)
      : ClassicProtocol(runtime), server_(std::move(server)), connection_(std::move(connection)) {}

  [[nodiscard]] Abilities abilities() const override {
    return {.shared = server_->dialect.shared_locks,
            .advisory_key = true,
            .may_be_left_out = true,
            .can_list = server_->dialect.lists_locks};
  }

  [[nodiscard]] bool can_hold(const LockRequest& request) const override {
    return request.watched && (server_->dialect.shared_locks || !request.admits_others());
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

  std::unique_ptr<Lock> new_classic_lock(const std::string& name, const std::string& id,
                                         const LockRequest& request, Fellows fellows) override {
    if (!can_hold(request)) return new_advisory_gate(*server_, *connection_, name, request);
    return std::make_unique<AdvisoryLock>(server_, *connection_, fellows != nullptr, name, id, request,
                                          runtime());
  }

  void while_queued(Lock& half, const LockRequest& request, Busy& busy, Deadline deadline) override {
    deadline = deadline.at_latest(runtime().clock.now() + longest_absence);
    try {
      if (can_hold(request)) {
        const bool is_next = busy.place <= places_that_stand_by && connection_->is_open();
        if (is_next && !connection_->is_server_crowded(deadline)) {
          half.look_ahead(deadline);
        } else {
          half.rest();
        }
        try_pooler_once(request, deadline);
      }
      // Waiters may have taken every connection that the server allows, and would then wait for ever.
      if (connection_->is_open() && holder_lacks_a_session(busy.status, deadline) &&
          connection_->give_up_place(deadline))
        busy.pause = std::max(busy.pause, longest_absence);
    } catch (const Error& error) {
      if (!error.transient()) throw;
      runtime().log.debug(error.cause());
    }
  }

  std::optional<Held> try_beside_grant(Lock& half, Duration ttl, Deadline deadline) override {
    auto* advisory = dynamic_cast<AdvisoryLock*>(&half);
    return advisory != nullptr ? advisory->try_if_ready(ttl, deadline) : std::nullopt;
  }

  std::unique_ptr<Lock> lock_of(const Key& key) override {
    return new_foreign_advisory_lock(*server_, *connection_, key, /*recorded=*/false);
  }

  std::unique_ptr<Lock> half_of(const Key& key) override {
    return new_foreign_advisory_lock(*server_, *connection_, key, /*recorded=*/true);
  }

  LockStatus look_at(const std::string& name, const std::vector<std::string>& ids,
                     Deadline deadline) override {
    return connection_->use(deadline, [&](SqlConnection& open) {
      const StoreTime now = ask_facts(*server_, open, deadline).now;
      auto sessions = advisory_sessions(*server_, open, advisory_key_of(name), deadline);
      const HoldsBySession holds = sessions_of_holds(*server_, open, ids, deadline);
      recognise_holds(sessions, holds);
      LockStatus status = advisory_status(name, now, sessions);
      // MySQL shows no waiters. There a hold's session waits if it is open while another has the lock.
      for (const auto& [session, id] : holds) {
        if (!status.holders.empty() && !find_entry(status.holders, id) && !find_entry(status.waiters, id))
          status.waiters.push_back({.id = id});
      }
      return status;
    });
  }

  std::vector<LockStatus> look_at_all(const HolderIds& recorded, Listing& listing) override {
    return listing.request([&](Deadline deadline) { return try_to_look_at_all(recorded, deadline); });
  }

  std::vector<LockStatus> try_to_look_at_all(const HolderIds& recorded, Deadline deadline) {
    std::vector<std::string> all_ids;
    for (const auto& [name, ids] : recorded) all_ids.insert(all_ids.end(), ids.begin(), ids.end());
    return connection_->use(deadline, [&](SqlConnection& open) {
      const StoreTime now = ask_facts(*server_, open, deadline).now;
      auto sessions = advisory_sessions(*server_, open, std::nullopt, deadline);
      recognise_holds(sessions, sessions_of_holds(*server_, open, all_ids, deadline));
      std::map<std::int64_t, std::vector<AdvisorySession>> by_key;
      for (auto& session : sessions) by_key[session.key].push_back(std::move(session));
      std::vector<LockStatus> all;
      for (const auto& [key, on_key] : by_key)
        all.push_back(advisory_status(name_to_show(key, on_key, recorded), now, on_key));
      return all;
    });
  }

  void remove(const std::string& name, const Party& holder, Deadline deadline) override {
    connection_->use(deadline, [&](SqlConnection& open) {
      auto sessions = advisory_sessions(*server_, open, advisory_key_of(name), deadline);
      recognise_holds(sessions, sessions_of_holds(*server_, open, {holder.id}, deadline));
      for (const auto& session : sessions) {
        if (session.granted && session.party.id == holder.id)
          open.run(server_->end_session(session.number), deadline);
      }
    });
  }

private:
  /// A pooler that cannot carry the advisory lock is refused now, and not only when the caller's turn comes.
  void try_pooler_once(const LockRequest& request, Deadline deadline) {
    if (!connection_->is_pooled() || std::exchange(tried_pooler_, true)) return;
    OwnSession(server_, *connection_, /*may_borrow=*/false, runtime().random.uuid(),
               describe(request.identity), runtime().log)
        .open(deadline);
  }

  /// Whether a holder of the record should have an advisory session by now, and has none.
  bool holder_lacks_a_session(const LockStatus& status, Deadline deadline) {
    std::vector<std::string> ids;
    for (const Party& holder : status.holders) {
      if (holder.protocol == ProtocolName::both &&
          status.now - holder.since.value_or(status.now) >= time_to_connect)
        ids.push_back(holder.id);
    }
    if (ids.empty() || runtime().clock.now() < next_look_for_a_stall_) return false;
    next_look_for_a_stall_ = runtime().clock.now() + between_looks_for_a_stall;
    const HoldsBySession holds = connection_->use(
        deadline, [&](SqlConnection& open) { return sessions_of_holds(*server_, open, ids, deadline); });
    return holds.size() < ids.size();
  }

  std::shared_ptr<const SqlServer> server_;
  std::shared_ptr<SharedConnection> connection_;
  bool tried_pooler_ = false;
  Instant next_look_for_a_stall_;
};

}  // namespace

std::unique_ptr<ClassicProtocol> new_sql_classic(std::shared_ptr<const SqlServer> server,
                                                 std::shared_ptr<SharedConnection> connection,
                                                 const Runtime& runtime) {
  return std::make_unique<SqlClassic>(std::move(server), std::move(connection), runtime);
}

}  // namespace holdfast
