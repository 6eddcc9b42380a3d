#include "stores/sql/connection.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "os/system.h"

namespace holdfast {

const SqlRow& SqlResult::row() const {
  if (rows.empty()) throw Error(Fault::overloaded, "The SQL server gave up a query in favour of another.");
  return rows.front();
}

void SqlConnection::send(const Statement& statement, Deadline deadline) {
  if (closed_) throw Error(*failure_);
  const auto parts = split(statement.text, "?");
  std::string sql = parts.front();
  for (std::size_t index = 1; index < parts.size(); ++index)
    sql += literal(statement.values.at(index - 1)) + parts[index];
  result_ = {};
  failure_.reset();
  state_ = State::running;
  const Instant end = deadline.of_request(real_clock().now(), sql.size());
  start(std::move(sql));
  drive(/*only_writing=*/true, end);
}

SqlResult SqlConnection::receive(Deadline deadline) {
  discard_reply(deadline);
  if (failure_) throw Error(*failure_);
  return std::move(result_);
}

SqlResult SqlConnection::run(const Statement& statement, Deadline deadline) {
  send(statement, deadline);
  return receive(deadline);
}

void SqlConnection::discard_reply(Deadline deadline) {
  drive(/*only_writing=*/false, deadline.of_request(real_clock().now()));
  state_ = State::idle;
}

bool SqlConnection::is_set() {
  if (!closed_ && state_ != State::answered) advance();
  return closed_ || state_ == State::answered;
}

void SqlConnection::drive(bool only_writing, Instant deadline) {
  while (!closed_ && state_ == State::running) {
    const bool writing = advance();
    if (closed_ || state_ != State::running || (only_writing && !writing)) return;
    const SocketReady wanted = writing ? SocketReady::to_read_or_write : SocketReady::to_read;
    if (!wait_for_socket(socket(), wanted, deadline)) throw sql_timeout(label_);
  }
}

void SqlConnection::note_failure(const Error& error) {
  if (!failure_) failure_ = error;
}

void SqlConnection::note_closed(std::string_view reason) {
  closed_ = true;
  note_failure(sql_failure(Fault::unreachable, label_, reason, "Check the server and the network."));
}

Error sql_timeout(const std::string& label) {
  return {Fault::unreachable, fmt::format("{} did not answer in time.", label),
          "Check the host and port, the network, and that a pooler has connections to spare."};
}

Error sql_failure(Fault fault, const std::string& label, std::string_view message, const std::string& fix) {
  std::string text = printable(shorten(join(split_list(message, "\n"), " "), 600));
  if (!text.ends_with('.') && !text.ends_with('?')) text += '.';
  return {fault, fmt::format("Could not use {}: {}", label, text), fix};
}

}  // namespace holdfast
