#include "stores/sql/connection.h"

#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <list>
#include <mutex>
#include <utility>

#include "base/text.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr Duration longest_wait_at_exit = 1s;

/// One call of a client library's blocking connect function, on a thread of its own.
class ConnectAttempt {
public:
  using Work = std::packaged_task<std::unique_ptr<SqlConnection>()>;

  explicit ConnectAttempt(Work work)
      : work_(std::move(work)), thread_(real_tasks().start([this] {
          // The thread destroys the work as well, which closes a connection that nobody waits for any more.
          std::exchange(work_, {})();
          finished_ = true;
        })) {}

  [[nodiscard]] bool finished() const { return finished_; }

private:
  Work work_;
  std::atomic<bool> finished_ = false;
  std::unique_ptr<Task> thread_;
};

/// Keeps the attempts that overran their deadlines until they finish, since destroying one would wait for it.
class LateAttempts {
public:
  /// The list is never destroyed, because an attempt may still be stuck when the process exits.
  static LateAttempts& of_this_process() {
    static auto* const attempts = new LateAttempts;
    return *attempts;
  }

  void add(std::unique_ptr<ConnectAttempt> attempt) {
    const std::lock_guard lock(mutex_);
    attempts_.remove_if(std::mem_fn(&ConnectAttempt::finished));
    attempts_.push_back(std::move(attempt));
  }

private:
  /// The attempts use OpenSSL, which `exit` goes on to destroy, so it first gives them a moment to finish.
  LateAttempts() {
    std::atexit([] {
      Clock& clock = real_clock();
      const Instant give_up = clock.now() + longest_wait_at_exit;
      while (!of_this_process().all_finished() && clock.now() < give_up)
        clock.sleep_until(clock.now() + 5ms, {});
    });
  }

  bool all_finished() {
    const std::lock_guard lock(mutex_);
    attempts_.remove_if(std::mem_fn(&ConnectAttempt::finished));
    return attempts_.empty();
  }

  std::mutex mutex_;
  std::list<std::unique_ptr<ConnectAttempt>> attempts_;
};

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

std::unique_ptr<SqlConnection> connect_within(const std::string& label, Deadline deadline,
                                              std::function<std::unique_ptr<SqlConnection>()> connect) {
  ConnectAttempt::Work work(std::move(connect));
  auto connection = work.get_future();
  auto attempt = std::make_unique<ConnectAttempt>(std::move(work));
  if (connection.wait_for(deadline - real_clock().now()) == std::future_status::timeout) {
    LateAttempts::of_this_process().add(std::move(attempt));
    throw sql_timeout(label);
  }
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
