// What a later step asks of a keeper, and the answer, as they travel between the two.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "action/keeper_log.h"
#include "base/message.h"
#include "lock/key.h"

namespace holdfast {

struct KeeperRequest {
  /// What `release` wants released.
  std::vector<Key> release;
  /// The ids of the watchers that the asking step works under.
  std::vector<std::string> own_watchers;
  /// The id of a hold of this job that a later lock step finds in its way.
  std::string in_the_way;
  /// Some of the job's work could not be stopped, so the lock must not be given up.
  bool work_goes_on = false;

  /// Post names no hold: it ends whatever the keeper is doing.
  [[nodiscard]] bool is_from_post() const { return release.empty() && in_the_way.empty(); }
};

struct KeeperReply {
  int exit_code = 0;
  /// This keeper's keys, if the request was to release them, or if they are `in_the_way` and will run out.
  std::vector<Key> own_keys;
  /// Whether the request led to their release.
  bool released = false;
  std::vector<LogEntry> log;
  std::string summary;
};

Message encode_keeper_request(const KeeperRequest& request);
Message encode_keeper_reply(const KeeperReply& reply);

/// These give nothing for a message that is garbled.
std::optional<KeeperRequest> decode_keeper_request(Message message);
std::optional<KeeperReply> decode_keeper_reply(Message message);

}  // namespace holdfast
