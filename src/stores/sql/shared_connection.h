#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "stores/sql/server.h"

namespace holdfast {

/// A store's connection for all that needs no session of its own: records, and looking at advisory locks.
/// It is opened when it is needed. Nothing is lost with it unless it is lent, so any pooler may stand
/// between.
///
/// Two tasks may make the calls that take a deadline at once, and then take turns.
class SharedConnection {
public:
  using Turn = std::unique_lock<std::recursive_timed_mutex>;

  /// If the server is too full for this connection, all later calls go to `fallback`, where that is given.
  explicit SharedConnection(std::shared_ptr<const SqlServer> server,
                            std::shared_ptr<SharedConnection> fallback = nullptr)
      : server_(std::move(server)), fallback_(std::move(fallback)) {}

  /// Gives `work(connection)`. After a failure the next call connects anew, perhaps to a new primary.
  template <typename Work>
  auto use(Deadline deadline, Work work) {
    return use_unchecked(deadline, [&](SqlConnection& connection) {
      if (!actual().checked_) note_facts(ask_facts(*server_, connection, deadline));
      return work(connection);
    });
  }

  /// The same for work that reads the server's facts itself, which saves a new connection a round trip. It
  /// passes them to `note_facts`, and changes nothing before that.
  template <typename Work>
  auto use_unchecked(Deadline deadline, Work work) {
    const Turn turn = take_turn(deadline);
    SharedConnection& self = actual();
    try {
      return work(self.open(deadline));
    } catch (const Error&) {
      if (!self.is_lent_) self.close();
      throw;
    }
  }

  void note_facts(const SqlFacts& facts);

  /// As of the last time that it was opened.
  [[nodiscard]] bool is_pooled() const { return actual().pooled_; }
  [[nodiscard]] bool can_listen() const { return actual().can_listen_; }
  [[nodiscard]] bool is_open() const { return actual().connection_ != nullptr; }

  /// Whether the server has so few connections left that a waiter should do with as few as it can.
  bool is_server_crowded(Deadline deadline);

  /// Closes it if the server is crowded, unless a later login may be refused. True if it did. No channel then
  /// has news until it is next used.
  bool give_up_place(Deadline deadline);

  /// Forgets the channel's news, and gives what must go before the next statement for more to be heard. Only
  /// from within `use`.
  std::string listen_afresh(const std::string& channel);

  /// Stops on every channel, and does not wait for the reply. Those still watched start again at their next
  /// read. PostgreSQL keeps all notifications for a listener that does not read, until no more can be sent.
  void stop_listening();

  /// Whether the channel may have been notified since `listen_afresh`.
  bool has_news(const std::string& channel);
  /// The payloads of the latest of those notifications, oldest first. It does not wait for its turn.
  std::vector<std::string> news(const std::string& channel);
  [[nodiscard]] std::vector<WaitHandle> handles() const;

  /// Lets one advisory lock use the session too, in its turns. Until `take_back`, no failure closes it.
  /// Null if it is closed, lent already or behind a pooler.
  std::shared_ptr<SqlConnection> lend(Deadline deadline);
  /// It is closed unless it `is_as_before`.
  void take_back(const SqlConnection& lent, bool is_as_before);
  Turn take_turn(Deadline deadline);
  /// The turn owns nothing if another task has it.
  Turn try_to_take_turn();

private:
  SharedConnection& actual() { return falls_back_ ? *fallback_ : *this; }
  [[nodiscard]] const SharedConnection& actual() const { return falls_back_ ? *fallback_ : *this; }
  SqlConnection& open(Deadline deadline);
  void catch_up();
  void close();

  std::shared_ptr<const SqlServer> server_;
  std::shared_ptr<SharedConnection> fallback_;
  /// It is set only during a turn, and while this has no connection of its own.
  std::atomic<bool> falls_back_ = false;
  std::recursive_timed_mutex in_use_;
  std::shared_ptr<SqlConnection> connection_;
  bool checked_ = false;
  bool pooled_ = false;
  bool can_listen_ = false;
  bool gave_up_place_ = false;
  bool is_lent_ = false;
  bool has_unread_reply_ = false;
  std::optional<ServerLoad> load_;
  Instant load_asked_at_;
  std::set<std::string> listening_;
  std::map<std::string, std::vector<std::string>> notified_;
};

}  // namespace holdfast
