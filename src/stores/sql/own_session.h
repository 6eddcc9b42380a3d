#pragma once

#include <memory>
#include <optional>
#include <string>

#include "stores/sql/login.h"
#include "stores/sql/shared_connection.h"

namespace holdfast {

/// The session of one hold, which an advisory lock needs to keep. It is a connection of its own. Only where
/// the server refuses another login does it borrow the records' connection.
/// As an event, it is its connection, unless another task is using that.
class OwnSession final : public Event {
public:
  /// The session is named for the hold `id`, and says that it is `who`'s. It sends nothing.
  OwnSession(std::shared_ptr<const SqlServer> server, SharedConnection& shared, bool may_borrow,
             std::string id, std::string who, Log& log);
  ~OwnSession() override { close(); }
  OwnSession(const OwnSession&) = delete;
  OwnSession& operator=(const OwnSession&) = delete;

  /// Starts to log in, and does not wait. The server ends the session unless it is used, or this is called
  /// again, within half a minute.
  void prepare(Deadline deadline);

  /// Goes on with the session that is open or prepared. False if there is none.
  bool resume(Deadline deadline);

  /// Opens a new one. Refuses a pooler that is seen to move clients between sessions.
  void open(Deadline deadline);

  /// Ends the session, and so frees whatever it may hold.
  void close();

  /// For a session that holds nothing. One that was borrowed stays open for the records.
  void leave(Deadline deadline);

  /// The connection may be used only while this is kept.
  [[nodiscard]] SharedConnection::Turn take_turn(Deadline deadline);

  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return connection_->handles(); }

  [[nodiscard]] SqlConnection& connection() const { return *connection_; }
  [[nodiscard]] const std::string& number() const { return found_->number; }
  [[nodiscard]] StoreTime server_time() const;
  /// A borrowed session cannot wait for a lock, since the record has to be renewed over it meanwhile.
  [[nodiscard]] bool is_borrowed() const { return is_borrowed_; }

private:
  /// What the server said when the session was named.
  struct Found {
    std::string number;
    Duration server_ahead{};
  };

  static Found find_after(std::vector<Statement> statements, const SqlServer& server,
                          SqlConnection& connection, Deadline deadline);
  void finish_login();
  void refuse_transaction_pooler(Deadline deadline);

  std::shared_ptr<const SqlServer> server_;
  SharedConnection& shared_;
  bool may_borrow_;
  std::string id_;
  std::string who_;
  Log& log_;
  std::optional<BackgroundLogin> login_;
  Instant next_login_;
  Instant next_sign_of_life_;
  std::shared_ptr<SqlConnection> connection_;
  /// A login in the background has its own, which it fills in.
  std::shared_ptr<Found> found_;
  bool is_borrowed_ = false;
};

Error pooler_refusal(const SqlServer& server);

}  // namespace holdfast
