// How later steps of a job talk to a keeper.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "action/keeper_message.h"
#include "base/runtime.h"
#include "os/local_socket.h"

namespace holdfast {

/// Also passes on the keeper's log and summary, as this step's. Nothing if the keeper is gone or stuck.
std::optional<KeeperReply> ask_keeper(const std::string& id, const KeeperRequest& request,
                                      const Runtime& runtime);

/// The keeper's end. It is set while a request waits for its answer.
class KeeperInbox final : public Event {
public:
  explicit KeeperInbox(const std::string& id);

  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override;

  [[nodiscard]] const KeeperRequest& request() const { return request_; }
  void answer(const KeeperReply& reply);

private:
  LocalListener listener_;
  /// Their requests are still arriving.
  std::list<LocalConnection> callers_;
  std::optional<LocalConnection> asker_;
  KeeperRequest request_;
};

}  // namespace holdfast
