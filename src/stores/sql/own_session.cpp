#include "stores/sql/own_session.h"

#include <fmt/core.h>

#include <utility>

#include "base/retry.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr int pooler_probes = 3;
constexpr Duration between_failed_logins = 5s;
constexpr Duration longest_unused_session = 60s;

}  // namespace

OwnSession::OwnSession(std::shared_ptr<const SqlServer> server, SharedConnection& shared, bool may_borrow,
                       std::string id, std::string who, Log& log)
    : server_(std::move(server)),
      shared_(shared),
      may_borrow_(may_borrow),
      id_(std::move(id)),
      who_(std::move(who)),
      log_(log) {}

/// The statements start with the session's name, since a proxy that pins clients to sessions does so at that.
OwnSession::Found OwnSession::find_after(std::vector<Statement> statements, const SqlServer& server,
                                         SqlConnection& connection, Deadline deadline) {
  statements.push_back({"SELECT " + fact_columns(server)});
  const SqlResult result = run_all(server, connection, statements, deadline);
  const SqlFacts facts = read_facts(server, result.row());
  return {facts.session, as_wall_time(facts.now) - real_clock().wall()};
}

void OwnSession::prepare(Deadline deadline) {
  const Instant now = real_clock().now();
  if (is_borrowed_) return;
  if (login_ && login_->finishes_by(now)) finish_login();
  if (connection_ && connection_->is_set()) connection_->discard_reply(deadline);
  if (connection_ && connection_->closed()) close();
  if (connection_ && now >= next_sign_of_life_) {
    next_sign_of_life_ = now + longest_unused_session / 2;
    connection_->discard_reply(deadline);
    connection_->send(server_->set_lease(longest_unused_session), deadline);
  }
  if (connection_ || login_ || now < next_login_) return;
  next_sign_of_life_ = now + longest_unused_session / 2;
  found_ = std::make_shared<Found>();
  login_.emplace([server = server_, id = id_, who = who_, found = found_] {
    const Deadline in_time = Deadline::for_each_request(longest_request);
    auto connection = server->connect(in_time);
    *found = find_after(
        {server->name_session(id, who), server->set_lease_if_direct(*connection, longest_unused_session)},
        *server, *connection, in_time);
    // A pooler has to be tested, which takes yet another connection.
    if (!connection->is_direct(found->number)) connection.reset();
    return connection;
  });
}

/// A password that was refused is not offered again and again, since that may lock the account.
void OwnSession::finish_login() {
  try {
    connection_ = login_->result();
    if (!connection_) next_login_ = never;
  } catch (const Error& error) {
    log_.debug(fmt::format("Could not log in ahead of time. {}", error.cause()));
    next_login_ = error.transient() ? real_clock().now() + between_failed_logins : never;
  }
  login_.reset();
}

bool OwnSession::resume(Deadline deadline) {
  if (login_) {
    if (!login_->finishes_by(deadline.of_request(real_clock().now()))) throw sql_timeout(server_->label);
    finish_login();
  }
  return connection_ != nullptr;
}

void OwnSession::open(Deadline deadline) {
  close();
  try {
    connection_ = server_->connect(deadline);
  } catch (const Error& error) {
    const bool was_refused = error.fault() == Fault::denied || error.fault() == Fault::overloaded;
    if (was_refused && may_borrow_) connection_ = shared_.lend(deadline);
    if (!connection_) throw;
    is_borrowed_ = true;
    log_.debug(fmt::format("The advisory lock shares the record's connection. {}", error.cause()));
  }
  const auto turn = take_turn(deadline);
  connection_->discard_reply(deadline);
  found_ = std::make_shared<Found>(
      find_after({server_->name_session(id_, who_)}, *server_, *connection_, deadline));
  if (!connection_->is_direct(number())) refuse_transaction_pooler(deadline);
}

/// Such a pooler gives our idle session to another client, or gives us another session.
void OwnSession::refuse_transaction_pooler(Deadline deadline) {
  const auto other = server_->connect(deadline);
  for (int probe = 0; probe < pooler_probes; ++probe) {
    if (ask_facts(*server_, *other, deadline).session == number() ||
        ask_facts(*server_, *connection_, deadline).session != number())
      throw pooler_refusal(*server_);
  }
}

void OwnSession::close() {
  login_.reset();
  if (std::exchange(is_borrowed_, false)) shared_.take_back(*connection_, /*is_as_before=*/false);
  connection_.reset();
}

void OwnSession::leave(Deadline deadline) {
  try {
    if (is_borrowed_) {
      const auto turn = take_turn(deadline);
      connection_->discard_reply(deadline);
      run_all(*server_, *connection_, server_->reset_session(id_), deadline);
      shared_.take_back(*connection_, /*is_as_before=*/true);
      is_borrowed_ = false;
    }
  } catch (const Error& error) {
    log_.debug(error.cause());
  }
  close();
}

SharedConnection::Turn OwnSession::take_turn(Deadline deadline) {
  return is_borrowed_ ? shared_.take_turn(deadline) : SharedConnection::Turn();
}

bool OwnSession::is_set() {
  if (!is_borrowed_) return connection_->is_set();
  const auto turn = shared_.try_to_take_turn();
  return turn && connection_->is_set();
}

StoreTime OwnSession::server_time() const {
  return as_store_time(real_clock().wall() + found_->server_ahead);
}

Error pooler_refusal(const SqlServer& server) {
  return {
      Fault::unusable,
      fmt::format("{} is a pooler that moves clients between sessions, as PgBouncer does in transaction "
                  "mode. Two holders could get an advisory lock there.",
                  server.label),
      "If dblock or a caller with protocol=classic takes this lock, connect directly or in session mode.\n  "
      "Otherwise give the store's URL this option, which still excludes callers on the plain URL:\n  "
      "protocol=queue"};
}

}  // namespace holdfast
