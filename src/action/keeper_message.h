// What a later step asks of a keeper, and its answer, as they travel over the socket.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "action/keeper_log.h"
#include "lock/key.h"

namespace holdfast {

struct KeeperRequest {
  /// What `release` wants released. Post sends none: it ends whatever the keeper is doing.
  std::vector<Key> release;
};

struct KeeperReply {
  int exit_code = 0;
  /// Those of the request's keys that are this keeper's, and whether it held them until now.
  std::vector<Key> own_keys;
  bool released = false;
  std::vector<LogEntry> log;
  std::string summary;
};

std::string encode_keeper_request(const KeeperRequest& request);
std::string encode_keeper_reply(const KeeperReply& reply);

/// Nothing for a message that is garbled or cut short.
std::optional<KeeperRequest> decode_keeper_request(std::string_view text);
std::optional<KeeperReply> decode_keeper_reply(std::string_view text);

}  // namespace holdfast
