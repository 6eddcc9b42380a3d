#include "action/keeper_message.h"

#include "base/error.h"

namespace holdfast {
namespace {

/// Each message starts with one of these, so that nothing else is taken for it.
constexpr std::string_view request_mark = "request";
constexpr std::string_view reply_mark = "reply";
constexpr std::int64_t highest_exit_code = 255;

std::optional<std::vector<Key>> read_keys(MessageReader& fields) {
  try {
    return parse_keys(fields.text());
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Message encode_keeper_request(const KeeperRequest& request) {
  return {std::string(request_mark), format_keys(request.release), field(request.own_watchers),
          request.in_the_way, field(request.work_goes_on ? 1 : 0)};
}

std::optional<KeeperRequest> decode_keeper_request(Message message) {
  MessageReader fields(std::move(message));
  const auto keys = fields.text() == request_mark ? read_keys(fields) : std::nullopt;
  if (!keys) return std::nullopt;
  return KeeperRequest{*keys, fields.list(), fields.text(), fields.number() != 0};
}

Message encode_keeper_reply(const KeeperReply& reply) {
  Message message{std::string(reply_mark), format_keys(reply.own_keys),
                  field(reply.exit_code),  field(reply.released ? 1 : 0),
                  reply.summary,           field(std::ssize(reply.log))};
  for (const auto& [level, text] : reply.log)
    message.insert(message.end(), {field(static_cast<int>(level)), text});
  return message;
}

std::optional<KeeperReply> decode_keeper_reply(Message message) {
  const auto most_entries = std::ssize(message);
  MessageReader fields(std::move(message));
  const auto keys = fields.text() == reply_mark ? read_keys(fields) : std::nullopt;
  const std::int64_t exit_code = fields.number();
  if (!keys || exit_code < 0 || exit_code > highest_exit_code) return std::nullopt;
  KeeperReply reply{
      .exit_code = static_cast<int>(exit_code), .own_keys = *keys, .released = fields.number() != 0};
  reply.summary = fields.text();
  for (auto left = std::min<std::int64_t>(fields.number(), most_entries); left > 0; --left) {
    const auto level = std::clamp<std::int64_t>(fields.number(), 0, static_cast<int>(Log::Level::error));
    reply.log.push_back({static_cast<Log::Level>(level), fields.text()});
  }
  return reply;
}

}  // namespace holdfast
