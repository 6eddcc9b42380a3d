#include "action/keeper_channel.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "github/step_io.h"
#include "os/system.h"

namespace holdfast {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LogEntry, level, message)

namespace {

constexpr const char* keepers_variable = "HOLDFAST_KEEPERS";

/// Enough to stop a script, and then to release through a store that is slow to answer.
constexpr Duration longest_keeper_reply = 3min;

std::string keeper_socket_name(const std::string& id) { return "holdfast-" + id; }

std::string encode_message(const nlohmann::json& message) {
  return message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<KeeperRequest> decode_request(const std::string& text) {
  try {
    return KeeperRequest{parse_keys(nlohmann::json::parse(text).at("release").get<std::string>())};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::optional<KeeperReply> decode_reply(const std::string& text) {
  try {
    const auto reply = nlohmann::json::parse(text);
    return KeeperReply{.exit_code = reply.at("exit_code").get<int>(),
                       .own_keys = parse_keys(reply.at("own_keys").get<std::string>()),
                       .released = reply.at("released").get<bool>(),
                       .log = reply.at("log").get<std::vector<LogEntry>>(),
                       .summary = reply.at("summary").get<std::string>()};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<KeeperReply> ask_keeper(const std::string& id, const KeeperRequest& request,
                                      const Runtime& runtime) {
  auto keeper = LocalConnection::to(keeper_socket_name(id));
  if (!keeper) return std::nullopt;
  keeper->send(encode_message({{"release", format_keys(request.release)}}));
  runtime.clock.sleep_until(runtime.clock.now() + longest_keeper_reply, {&*keeper});
  auto reply = decode_reply(keeper->message());
  if (!reply) return std::nullopt;
  for (const auto& [level, message] : reply->log) runtime.log.write(level, message);
  add_to_summary(reply->summary);
  return reply;
}

void announce_keeper(const std::string& id) {
  std::vector<std::string> ids = announced_keepers();
  ids.push_back(id);
  export_variable(keepers_variable, join(ids, " "));
}

std::vector<std::string> announced_keepers() {
  return split_list(environment(keepers_variable).value_or(""), " ");
}

KeeperInbox::KeeperInbox(const std::string& id) : listener_(keeper_socket_name(id)) {}

bool KeeperInbox::is_set() {
  while (auto caller = listener_.accept()) callers_.push_back(std::move(*caller));
  while (!asker_) {
    const auto caller = std::ranges::find_if(callers_, &LocalConnection::is_set);
    if (caller == callers_.end()) return false;
    if (auto request = decode_request(caller->message())) {
      request_ = std::move(*request);
      asker_ = std::move(*caller);
    }
    callers_.erase(caller);
  }
  return true;
}

std::vector<int> KeeperInbox::descriptors() const {
  std::vector<int> all{listener_.descriptor()};
  for (const LocalConnection& caller : callers_) all.push_back(caller.descriptors().front());
  return all;
}

void KeeperInbox::answer(const KeeperReply& reply) {
  if (!asker_) return;
  asker_->send(encode_message({{"exit_code", reply.exit_code},
                               {"own_keys", format_keys(reply.own_keys)},
                               {"released", reply.released},
                               {"log", reply.log},
                               {"summary", reply.summary}}));
  asker_.reset();
}

}  // namespace holdfast
