#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "stores/sql/server.h"

namespace holdfast {

/// A store's connection for all that needs no session of its own: records, and looking at advisory locks.
/// It is opened when it is needed. Nothing is lost with it, so any pooler may stand between.
class SharedConnection {
public:
  explicit SharedConnection(std::shared_ptr<const SqlServer> server) : server_(std::move(server)) {}

  /// Gives `work(connection)`. After a failure the next call connects anew, perhaps to a new primary.
  template <typename Work>
  auto use(Deadline deadline, Work work) {
    try {
      return work(open(deadline));
    } catch (const Error&) {
      close();
      throw;
    }
  }

  /// Closes it, so that another caller can have its place. No channel has news until it is next used.
  void give_up_place();

  /// As of the last time that it was opened.
  [[nodiscard]] bool is_pooled() const { return pooled_; }
  [[nodiscard]] bool can_listen() const { return can_listen_; }

  /// Forgets the channel's news, and listens for more. Only from within `use`.
  void listen_afresh(const std::string& channel, Deadline deadline);

  /// Whether the channel may have been notified since `listen_afresh`.
  bool has_news(const std::string& channel);
  [[nodiscard]] std::vector<WaitHandle> handles() const;

private:
  SqlConnection& open(Deadline deadline);
  void catch_up();
  void close();

  std::shared_ptr<const SqlServer> server_;
  std::unique_ptr<SqlConnection> connection_;
  bool pooled_ = false;
  bool can_listen_ = false;
  bool gave_up_place_ = false;
  std::set<std::string> listening_;
  std::set<std::string> notified_;
};

}  // namespace holdfast
