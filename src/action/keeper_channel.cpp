#include "action/keeper_channel.h"

#include <algorithm>

#include "github/step_io.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr Duration time_to_send_a_reply = 10s;

std::string keeper_address(const std::string& id) { return "holdfast-" + id; }

}  // namespace

std::optional<KeeperReply> ask_keeper(const std::string& id, const KeeperRequest& request,
                                      const Runtime& runtime, std::optional<Duration> timeout) {
  auto keeper = Connection::to(keeper_address(id));
  if (!keeper) return std::nullopt;
  const Instant deadline = timeout ? runtime.clock.now() + *timeout : never;
  keeper->send(encode_keeper_request(request), deadline);
  auto reply = decode_keeper_reply(keeper->receive_by(deadline).value_or(Message{}));
  if (!reply) return std::nullopt;
  for (const auto& [level, message] : reply->log) runtime.log.write(level, message);
  add_to_summary(reply->summary);
  return reply;
}

KeeperInbox::KeeperInbox(const std::string& id) : listener_(keeper_address(id)) {}

bool KeeperInbox::is_set() {
  while (auto caller = listener_.accept()) callers_.push_back(std::move(*caller));
  while (!asker_) {
    const auto caller = std::ranges::find_if(callers_, &Connection::is_set);
    if (caller == callers_.end()) return false;
    if (auto request = decode_keeper_request(caller->receive().value_or(Message{}))) {
      request_ = std::move(*request);
      asker_ = std::move(*caller);
    }
    callers_.erase(caller);
  }
  return true;
}

std::vector<WaitHandle> KeeperInbox::handles() const {
  std::vector<WaitHandle> all = listener_.handles();
  for (const Connection& caller : callers_) all.push_back(caller.handles().front());
  return all;
}

void KeeperInbox::answer(const KeeperReply& reply) {
  if (!asker_) return;
  asker_->send(encode_keeper_reply(reply), real_clock().now() + time_to_send_a_reply);
  asker_.reset();
}

}  // namespace holdfast
