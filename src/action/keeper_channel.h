// How later steps of a job talk to a keeper.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "action/keeper_message.h"
#include "base/runtime.h"
#include "os/connection.h"

namespace holdfast {

/// This is enough to release through a store that is slow to answer, or to wait for other jobs under the key.
inline constexpr Duration longest_keeper_reply = 3min;

/// Also passes on the keeper's log and summary, as this step's. Nothing if the keeper is gone, or is silent
/// for `timeout`.
std::optional<KeeperReply> ask_keeper(const std::string& id, const KeeperRequest& request,
                                      const Runtime& runtime,
                                      std::optional<Duration> timeout = longest_keeper_reply);

/// The keeper's end. It is set while a request waits for its answer.
class KeeperInbox final : public Event {
public:
  explicit KeeperInbox(const std::string& id);

  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override;

  /// While another process keeps these open, a dead keeper's callers go on waiting for it.
  [[nodiscard]] std::vector<WaitHandle> address() const { return listener_.anchors(); }

  [[nodiscard]] const KeeperRequest& request() const { return request_; }
  void answer(const KeeperReply& reply);

private:
  Listener listener_;
  /// Their requests are still arriving.
  std::list<Connection> callers_;
  std::optional<Connection> asker_;
  KeeperRequest request_;
};

}  // namespace holdfast
