#include "stores/sql/connection.h"

#include <fmt/core.h>
#include <poll.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <thread>
#include <utility>

#include "base/text.h"
#include "os/signals.h"
#include "os/system.h"
#include "os/tcp_socket.h"

namespace holdfast {
namespace {

constexpr Duration longest_wait_at_exit = 1s;

std::atomic<int> connecting_threads = 0;

/// A thread that was left behind uses the clock and OpenSSL, which `exit` goes on to destroy.
void await_connecting_threads() {
  const Instant give_up = real_clock().now() + longest_wait_at_exit;
  while (connecting_threads > 0 && real_clock().now() < give_up) std::this_thread::sleep_for(5ms);
}

}  // namespace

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
  start(std::move(sql));
  drive(/*only_writing=*/true, deadline);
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
  drive(/*only_writing=*/false, deadline);
  state_ = State::idle;
}

bool SqlConnection::is_set() {
  if (!closed_ && state_ != State::answered) advance();
  return closed_ || state_ == State::answered;
}

void SqlConnection::drive(bool only_writing, Deadline deadline) {
  while (!closed_ && state_ == State::running) {
    const bool writing = advance();
    if (closed_ || state_ != State::running || (only_writing && !writing)) return;
    if (!wait_for_socket(socket(), writing ? POLLIN | POLLOUT : POLLIN, deadline)) throw sql_timeout(label_);
  }
}

void SqlConnection::note_failure(const Error& error) {
  if (!failure_) failure_ = error;
}

void SqlConnection::note_closed(std::string_view reason) {
  closed_ = true;
  note_failure(sql_failure(Fault::unreachable, label_, reason, "Check the server and the network."));
}

std::unique_ptr<SqlConnection> connect_within(const std::string& label, Deadline deadline,
                                              std::function<std::unique_ptr<SqlConnection>()> connect) {
  std::packaged_task<std::unique_ptr<SqlConnection>()> task(std::move(connect));
  auto connection = task.get_future();
  std::thread thread;
  {
    const BlockedSignals for_the_caller_alone(every_signal());
    ++connecting_threads;
    thread = std::thread([own = std::move(task)]() mutable {
      std::exchange(own, {})();
      --connecting_threads;
    });
  }
  if (connection.wait_for(deadline - real_clock().now()) == std::future_status::timeout) {
    thread.detach();
    [[maybe_unused]] static const int once = std::atexit(await_connecting_threads);
    throw sql_timeout(label);
  }
  thread.join();
  return connection.get();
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
