#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "os/tcp_socket.h"

namespace holdfast {

struct Statement {
  /// Each `?` stands for the next of `values`, which the client library escapes.
  std::string text;
  std::vector<std::string> values;
};

/// A NULL is given as empty text.
using SqlRow = std::vector<std::string>;

struct SqlResult {
  enum class Outcome {
    done,
    no_table,
    /// Another session got there first, and nothing was changed.
    collided,
  };
  Outcome outcome = Outcome::done;
  std::vector<SqlRow> rows;
  bool changed_rows = false;

  /// Returns the first row, and throws if there is none.
  [[nodiscard]] const SqlRow& row() const;
  [[nodiscard]] bool is_true() const { return row().front() == "1"; }
};

struct Notification {
  std::string channel;
  std::string payload;
};

/// One session on a SQL server. It never reconnects, and no call outlasts its deadline.
/// As an event, it is set when a reply has come or the connection has closed.
class SqlConnection : public Event {
public:
  explicit SqlConnection(std::string label) : label_(std::move(label)) {}
  SqlConnection(const SqlConnection&) = delete;
  SqlConnection& operator=(const SqlConnection&) = delete;

  /// Any earlier statement must have been received or discarded.
  void send(const Statement& statement, Deadline deadline);

  /// If the deadline comes first, the statement stays under way and the session stays open.
  SqlResult receive(Deadline deadline);

  SqlResult run(const Statement& statement, Deadline deadline);

  /// Waits for the end of a statement whose `receive` timed out, and drops its reply.
  void discard_reply(Deadline deadline);

  /// Asks the server, without logging in, to end the statement that is under way. Its reply still has to be
  /// received. False if that could not be asked.
  virtual bool interrupt(Deadline /*deadline*/) { return false; }

  /// Whether its password is of a kind that is good for minutes, so that another login may be refused.
  [[nodiscard]] virtual bool logged_in_with_token() const = 0;

  [[nodiscard]] bool closed() const { return closed_; }

  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {wait_handle_of(socket())}; }

  /// The session's number as it was given at login, if a pooler would have made that up.
  [[nodiscard]] virtual std::optional<std::string> claimed_session() const { return std::nullopt; }

  /// Whether the server is known to be at the other end, with no pooler between.
  [[nodiscard]] bool is_direct(const std::string& session) const {
    return claimed_session().value_or(session) == session;
  }

  /// What other sessions have sent since the last call.
  virtual std::vector<Notification> take_notifications() { return {}; }

protected:
  enum class State { idle, running, answered };

  [[nodiscard]] virtual SocketHandle socket() const = 0;
  [[nodiscard]] virtual std::string literal(std::string_view text) const = 0;
  virtual void start(std::string sql) = 0;
  /// Reads and writes as much as it can without blocking. It is also called between statements, to notice a
  /// closed connection. Returns true if it has more to write.
  virtual bool advance() = 0;

  [[nodiscard]] const std::string& label() const { return label_; }
  [[nodiscard]] State state() const { return state_; }
  void note_result(SqlResult result) { result_ = std::move(result); }
  void note_failure(const Error& error);
  void note_answered() { state_ = State::answered; }
  void note_closed(std::string_view reason);

private:
  /// Advances until the reply is there or, with `only_writing`, until the statement has left.
  void drive(bool only_writing, Instant deadline);

  std::string label_;
  State state_ = State::idle;
  bool closed_ = false;
  SqlResult result_;
  std::optional<Error> failure_;
};

Error sql_timeout(const std::string& label);

/// Turns a message from a server or a client library into an error with a one-line cause.
Error sql_failure(Fault fault, const std::string& label, std::string_view message, const std::string& fix);

}  // namespace holdfast
