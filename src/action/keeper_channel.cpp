#include "action/keeper_channel.h"

#include <algorithm>

#include "github/step_io.h"

namespace holdfast {
namespace {

/// Enough to stop a script, and then to release through a store that is slow to answer.
constexpr Duration longest_keeper_reply = 3min;

std::string keeper_socket_name(const std::string& id) { return "holdfast-" + id; }

}  // namespace

std::optional<KeeperReply> ask_keeper(const std::string& id, const KeeperRequest& request,
                                      const Runtime& runtime) {
  auto keeper = LocalConnection::to(keeper_socket_name(id));
  if (!keeper) return std::nullopt;
  keeper->send(encode_keeper_request(request));
  runtime.clock.sleep_until(runtime.clock.now() + longest_keeper_reply, {&*keeper});
  auto reply = decode_keeper_reply(keeper->message());
  if (!reply) return std::nullopt;
  for (const auto& [level, message] : reply->log) runtime.log.write(level, message);
  add_to_summary(reply->summary);
  return reply;
}

KeeperInbox::KeeperInbox(const std::string& id) : listener_(keeper_socket_name(id)) {}

bool KeeperInbox::is_set() {
  while (auto caller = listener_.accept()) callers_.push_back(std::move(*caller));
  while (!asker_) {
    const auto caller = std::ranges::find_if(callers_, &LocalConnection::is_set);
    if (caller == callers_.end()) return false;
    if (auto request = decode_keeper_request(caller->message())) {
      request_ = std::move(*request);
      asker_ = std::move(*caller);
    }
    callers_.erase(caller);
  }
  return true;
}

std::vector<WaitHandle> KeeperInbox::handles() const {
  std::vector<WaitHandle> all{listener_.handle()};
  for (const LocalConnection& caller : callers_) all.push_back(caller.handles().front());
  return all;
}

void KeeperInbox::answer(const KeeperReply& reply) {
  if (!asker_) return;
  asker_->send(encode_keeper_reply(reply));
  asker_.reset();
}

}  // namespace holdfast
