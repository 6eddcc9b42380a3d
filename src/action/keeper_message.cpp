#include "action/keeper_message.h"

#include <nlohmann/json.hpp>

#include "base/json.h"

namespace holdfast {

// The first stands for any level that is not known.
NLOHMANN_JSON_SERIALIZE_ENUM(Log::Level, {{Log::Level::info, "info"},
                                          {Log::Level::debug, "debug"},
                                          {Log::Level::warning, "warning"},
                                          {Log::Level::error, "error"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LogEntry, level, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StopReport, stopped, left)

namespace {

std::string encode_message(const nlohmann::json& message) {
  return message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::string encode_keeper_request(const KeeperRequest& request) {
  return encode_message({{"release", format_keys(request.release)},
                         {"in_the_way", request.in_the_way},
                         {"work_goes_on", request.work_goes_on}});
}

std::string encode_keeper_reply(const KeeperReply& reply) {
  return encode_message({{"exit_code", reply.exit_code},
                         {"own_keys", format_keys(reply.own_keys)},
                         {"released", reply.released},
                         {"log", reply.log},
                         {"summary", reply.summary}});
}

std::string encode_stop_report(const StopReport& report) { return encode_message(report); }

std::optional<KeeperRequest> decode_keeper_request(std::string_view text) {
  try {
    const auto request = parse_json(text);
    return KeeperRequest{.release = parse_keys(request.at("release").get<std::string>()),
                         .in_the_way = request.value("in_the_way", ""),
                         .work_goes_on = request.value("work_goes_on", false)};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::optional<KeeperReply> decode_keeper_reply(std::string_view text) {
  try {
    const auto reply = parse_json(text);
    const auto& exit_code = reply.at("exit_code");
    if (!exit_code.is_number_unsigned() || exit_code.get<std::uint64_t>() > 255) return std::nullopt;
    return KeeperReply{.exit_code = exit_code.get<int>(),
                       .own_keys = parse_keys(reply.at("own_keys").get<std::string>()),
                       .released = reply.at("released").get<bool>(),
                       .log = reply.at("log").get<std::vector<LogEntry>>(),
                       .summary = reply.at("summary").get<std::string>()};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::optional<StopReport> decode_stop_report(std::string_view text) {
  try {
    return parse_json(text).get<StopReport>();
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace holdfast
