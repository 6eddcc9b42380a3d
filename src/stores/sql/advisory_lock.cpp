#include "stores/sql/advisory_lock.h"

#include <fmt/core.h>

#include "stores/sql/sessions.h"

namespace holdfast {
namespace {

/// PostgreSQL counts the lease in milliseconds, in 31 bits.
constexpr Duration longest_advisory_term = 24 * 24h;

/// How long a waiter that is granted the lock has to show that it is alive.
constexpr Duration longest_unconfirmed_grant = 60s;

constexpr Duration time_to_end_a_closed_session = 3s;

/// A waiter's own connection is blocked, so each look at who holds the lock costs another.
constexpr Duration look_interval = 10s;
constexpr int most_failed_looks = 3;

/// The server cannot wake a caller whose session cannot wait.
constexpr Duration between_tries_without_waiting = 500ms;

/// The lock may be granted during a look, and the lease runs from then.
Duration look_timeout(Duration ttl) { return std::clamp<Duration>(ttl / 4, 1s, 5s); }

}  // namespace

AdvisoryLock::AdvisoryLock(const std::shared_ptr<const SqlServer>& server, SharedConnection& spare,
                           bool is_half, const std::string& name, const std::string& id,
                           const LockRequest& request, const Runtime& runtime)
    : server_(*server),
      spare_(spare),
      is_half_(is_half),
      runtime_(runtime),
      advisory_{request.advisory_key.value_or(advisory_key_of(name)), request.admits_others()},
      self_{.id = id, .identity = request.identity},
      grant_{.key = provisional_key(name, id, runtime.clock.wall())},
      busy_{.pause = std::min(request.longest_poll_at({}), look_interval)},
      session_(server, spare, is_half, id, describe(request.identity), runtime.log) {}

void AdvisoryLock::look_ahead(Deadline deadline) {
  if (stage_ == Stage::outside) session_.prepare(deadline);
}

void AdvisoryLock::rest() {
  if (stage_ == Stage::outside && !session_.is_borrowed()) session_.close();
}

std::optional<Held> AdvisoryLock::try_if_ready(Duration ttl, Deadline deadline) {
  try {
    if (stage_ == Stage::holding) return confirm_grant(ttl, deadline);
    return stage_ == Stage::outside && session_.resume(deadline) ? try_once(ttl, deadline) : std::nullopt;
  } catch (const Error&) {
    disconnect();
    throw;
  }
}

std::variant<Held, Busy> AdvisoryLock::take(const Attempt& attempt, Deadline deadline) {
  if (attempt.ttl > longest_advisory_term) {
    throw Error(Fault::usage, "An advisory lock's lease or expires has a limit of 24 days.",
                "Use a shorter one, or leave both out: the lock is then renewed while it is needed.");
  }
  try {
    if (stage_ == Stage::holding) return confirm_grant(attempt.ttl, deadline);
    if (stage_ == Stage::unlocking) disconnect();
    return stage_ == Stage::waiting ? go_on_waiting(attempt, deadline) : ask(attempt, deadline);
  } catch (const Error&) {
    // A call that failed may have been granted all the same.
    disconnect();
    throw;
  }
}

std::variant<Held, Busy> AdvisoryLock::ask(const Attempt& attempt, Deadline deadline) {
  runtime_.log.debug(fmt::format("Asking {} for the advisory lock {}", server_.label, advisory_.key));
  if (const auto held = try_in_any_session(attempt.ttl, deadline)) return *held;

  const auto turn = session_.take_turn(deadline);
  SqlConnection& connection = session_.connection();
  note_holders(connection, deadline);
  if (session_.is_borrowed())
    return Busy{.status = busy_.status, .pause = std::min(busy_.pause, between_tries_without_waiting)};
  if (runtime_.clock.now() >= attempt.give_up) return busy_;
  run_all(server_, connection,
          {server_.allow_long_waits(), server_.set_lease(std::min(attempt.ttl, longest_unconfirmed_grant))},
          deadline);
  connection.send(lock_statement(/*wait=*/true), deadline);
  stage_ = Stage::waiting;
  failed_looks_ = 0;
  return busy_;
}

std::optional<Held> AdvisoryLock::try_in_any_session(Duration ttl, Deadline deadline) {
  if (session_.resume(deadline)) {
    const Instant give_up = deadline.of_request(runtime_.clock.now());
    try {
      return try_once(ttl, deadline);
    } catch (const Error& error) {
      if (runtime_.clock.now() >= give_up) throw;
      // Since it was opened, the server may have ended the session, or have stopped being the primary.
      runtime_.log.debug(error.cause());
    }
  }
  session_.open(deadline);
  return try_once(ttl, deadline);
}

/// The lease is set with the try, so a grant needs no heartbeat.
std::optional<Held> AdvisoryLock::try_once(Duration ttl, Deadline deadline) {
  const auto turn = session_.take_turn(deadline);
  session_.connection().discard_reply(deadline);
  const Instant until = runtime_.clock.now() + ttl;
  self_.since = session_.server_time();
  if (!was_granted(run_all(server_, session_.connection(),
                           {signed_as_ours(server_.set_lease(ttl)), lock_statement(/*wait=*/false)},
                           deadline)))
    return std::nullopt;
  note_grant(ttl);
  until_ = until;
  return Held{until_};
}

std::variant<Held, Busy> AdvisoryLock::go_on_waiting(const Attempt& attempt, Deadline deadline) {
  if (session_.connection().is_set()) {
    if (was_granted(session_.connection().receive(deadline))) return confirm_grant(attempt.ttl, deadline);
    throw Error(Fault::overloaded, fmt::format("{} ended the wait for the lock.", server_.label));
  }
  const Instant now = runtime_.clock.now();
  if (now < std::min(next_look_, attempt.give_up)) return busy_;
  if (look_around(deadline.at_latest(now + look_timeout(attempt.ttl)))) return busy_;
  runtime_.log.info(
      fmt::format("Joining the queue again, since {} work that waits for this wait to end.",
                  failed_looks_ == 0 ? "the server has" : "a second connection cannot check for"));
  if (stop_waiting(deadline)) return confirm_grant(attempt.ttl, deadline);
  return ask(attempt, deadline);
}

/// It keeps the session if it can, since another login may be refused. True if the lock was granted first.
bool AdvisoryLock::stop_waiting(Deadline deadline) {
  stage_ = Stage::outside;
  SqlConnection& connection = session_.connection();
  bool has_ended = false;
  try {
    if (connection.interrupt(deadline)) {
      connection.discard_reply(deadline);
      has_ended = true;
      return was_granted(connection.receive(deadline));
    }
  } catch (const Error& error) {
    runtime_.log.debug(error.cause());
  }
  if (!has_ended) disconnect();
  return false;
}

/// In any other session than ours it gives NULL: locks stack, so a call there could win one that is held.
Statement AdvisoryLock::lock_statement(bool wait) const {
  return signed_as_ours({fmt::format("SELECT {}, CASE WHEN {} = ? THEN {} END", fact_columns(server_),
                                     server_.dialect.session, server_.lock(advisory_, wait)),
                         {session_.number()}});
}

bool AdvisoryLock::was_granted(const SqlResult& result) const {
  if (read_facts(server_, result.row()).session != session_.number()) throw pooler_refusal(server_);
  return result.row().back() == "1";
}

void AdvisoryLock::note_grant(Duration ttl) {
  stage_ = Stage::holding;
  grant_.key.created = self_.since.value_or(StoreTime());
  grant_.key.expires = grant_.key.created + ttl;
  grant_.term = ttl;
}

/// The grant may be old by now, so the lease is counted from a heartbeat.
Held AdvisoryLock::confirm_grant(Duration ttl, Deadline deadline) {
  self_.since = session_.server_time();
  note_grant(ttl);
  if (const auto loss = heartbeat(runtime_.clock.now() + ttl, deadline)) {
    throw Error(Fault::unreachable,
                fmt::format("{} granted the lock, but then {}.", server_.label, loss->reason));
  }
  return {until_};
}

std::variant<Held, Loss> AdvisoryLock::renew(const Renewal& renewal, Deadline deadline) {
  if (auto loss = heartbeat(std::max(until_, runtime_.clock.now() + renewal.ttl), deadline)) return *loss;
  return Held{until_};
}

std::optional<Loss> AdvisoryLock::check(Deadline deadline) { return heartbeat(until_, deadline); }

/// Any statement restarts the server's idle timer, so each heartbeat sets that to the time that is left.
std::optional<Loss> AdvisoryLock::heartbeat(Instant until, Deadline deadline) {
  if (stage_ != Stage::holding) return Loss{Loss::Kind::lost, "it is not held"};
  const auto turn = session_.take_turn(deadline);
  SqlConnection& connection = session_.connection();
  try {
    connection.discard_reply(deadline);
    const Duration left = until - runtime_.clock.now();
    if (left <= 0s) return Loss{Loss::Kind::lost, "its lease ran out"};
    const std::vector beat{signed_as_ours(server_.set_lease(left)),
                           signed_as_ours(server_.owns(advisory_.key))};
    if (!run_all(server_, connection, beat, deadline).is_true())
      return Loss{Loss::Kind::lost, "the server no longer has it for this session, or has become read-only"};
  } catch (const Error& error) {
    if (!connection.closed()) throw;
    runtime_.log.debug(error.cause());
    return Loss{Loss::Kind::lost,
                "its connection was closed, by the network, a restart of the server or `unlock --force`"};
  }
  until_ = until;
  return std::nullopt;
}

Release AdvisoryLock::release(Deadline deadline) {
  if (stage_ == Stage::outside || stage_ == Stage::waiting) {
    session_.leave(deadline);
    disconnect();
    return {ReleaseOutcome::not_held};
  }
  const auto turn = session_.take_turn(deadline);
  SqlConnection& connection = session_.connection();
  // Closing alone would free it too, but only some time after the caller has gone on.
  auto outcome = runtime_.clock.now() >= until_ ? ReleaseOutcome::lapsed : ReleaseOutcome::not_held;
  // A borrowed session has no other connection to be ended from, and its reply may have gone to the record.
  if (release_unanswered_ &&
      (session_.is_borrowed() || (!connection.is_set() && end_own_session(deadline)))) {
    disconnect();
    return {outcome == ReleaseOutcome::lapsed ? outcome : ReleaseOutcome::released};
  }
  const Instant give_up = deadline.of_request(runtime_.clock.now());
  try {
    if (stage_ == Stage::holding) {
      connection.discard_reply(deadline);
      if (!connection.is_set()) stage_ = Stage::unlocking;
      connection.send(server_.unlock(advisory_), deadline);
    }
    if (connection.receive(deadline).is_true()) outcome = ReleaseOutcome::released;
    session_.leave(deadline);
  } catch (const Error& error) {
    release_unanswered_ = error.transient() && runtime_.clock.now() >= give_up && !connection.closed();
    if (release_unanswered_) throw;
    // The session had the lock when it was asked to give it up, so a failure after that is no loss.
    if (stage_ == Stage::unlocking && outcome != ReleaseOutcome::lapsed) outcome = ReleaseOutcome::released;
    if (connection.closed()) try_to_end_own_session(deadline);
  }
  disconnect();
  return {outcome};
}

/// The server may not know that the connection has failed, and would keep the lock for the rest of the lease.
bool AdvisoryLock::end_own_session(Deadline deadline) {
  return spare_.use(
      deadline, [&](SqlConnection& open) { return end_session_of_hold(server_, open, self_.id, deadline); });
}

/// Most often the server has seen the connection close too, so a failure here is not the release's.
void AdvisoryLock::try_to_end_own_session(Deadline deadline) {
  try {
    end_own_session(deadline.at_latest(runtime_.clock.now() + time_to_end_a_closed_session));
  } catch (const Error& error) {
    runtime_.log.debug(error.cause());
  }
}

void AdvisoryLock::note_holders(SqlConnection& connection, Deadline deadline) {
  const auto sessions = advisory_sessions(server_, connection, advisory_.key, deadline);
  busy_.status = advisory_status(grant_.key.name, session_.server_time(), sessions);
  busy_.status.waiters.clear();
  // The wait may have been granted a moment ago.
  std::erase_if(busy_.status.holders, [&](const Party& holder) {
    return holder.id == self_.id || holder.id == "session " + session_.number();
  });
  next_look_ = runtime_.clock.now() + look_interval;
}

/// False if this wait must make way. CREATE INDEX CONCURRENTLY waits for all older statements, so a holder
/// that runs it would otherwise wait for its own waiters. A waiter that cannot tell has to assume so.
bool AdvisoryLock::look_around(Deadline deadline) {
  next_look_ = runtime_.clock.now() + look_interval;
  const auto is_obstacle = server_.is_obstacle(session_.number());
  const auto look = [&](SqlConnection& other) {
    note_holders(other, deadline);
    return is_obstacle && other.run(*is_obstacle, deadline).is_true();
  };
  try {
    const bool in_the_way = is_half_ ? spare_.use(deadline, look) : look(*server_.connect(deadline));
    failed_looks_ = 0;
    return !in_the_way;
  } catch (const Error& error) {
    runtime_.log.debug(fmt::format("Could not look at who holds the lock. {}", error.cause()));
    return !is_obstacle || ++failed_looks_ < most_failed_looks;
  }
}

Statement AdvisoryLock::signed_as_ours(Statement statement) const {
  statement.text.insert(0, session_comment(grant_.key.name, self_));
  return statement;
}

void AdvisoryLock::disconnect() {
  session_.close();
  stage_ = Stage::outside;
  release_unanswered_ = false;
}

}  // namespace holdfast
