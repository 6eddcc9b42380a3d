#include "once/result_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "net/digest.h"

namespace holdfast {
namespace {

using nlohmann::json;

constexpr int result_format = 1;
constexpr const char* classic_result_format = "run-once-v1";
// About the year 9999, so that no sum of times can overflow.
constexpr std::int64_t latest_result_time = 253'400'000'000'000;

/// In the order of `Result::State`.
constexpr std::array<std::string_view, 4> state_names{"running", "finished", "abandoned", "unused"};

bool is_plain_text(std::string_view bytes) { return bytes.find('\0') == bytes.npos && is_utf8(bytes); }

json encode_caller(const Caller& caller) {
  const auto& [identity, job] = caller;
  return {{"context", identity.context},    {"link", identity.link},
          {"actor", identity.actor},        {"host", identity.host},
          {"repository", job.repository},   {"run", job.run},
          {"run_attempt", job.run_attempt}, {"job", job.id}};
}

json result_to_json(const Result& result) {
  json object{{"format", result_format},
              {"state", state_names.at(static_cast<std::size_t>(result.state))},
              {"id", result.id},
              {"winner", encode_caller(result.winner)},
              {"time", to_milliseconds(result.time.time_since_epoch())}};
  for (const auto& [winner, exit_code] : result.failures) {
    json failure{{"winner", encode_caller(winner)}};
    if (exit_code) failure["exit"] = *exit_code;
    object["failures"].push_back(std::move(failure));
  }
  if (result.deferred) object["deferred"] = true;
  if (result.state != Result::State::finished) return object;
  if (result.started) object["started"] = to_milliseconds(result.started->time_since_epoch());
  object["exit"] = result.exit_code;
  if (is_plain_text(result.output)) {
    object["output"] = result.output;
  } else {
    object["output_base64"] = to_base64(result.output);
  }
  if (!result.errors.empty()) object["errors"] = result.errors;
  if (!result.outputs.empty()) object["outputs"] = result.outputs;
  if (!result.omission.empty()) object["omission"] = result.omission;
  if (result.withheld) object["withheld"] = true;
  for (const std::string& mask : result.masks) object["masks_base64"].push_back(to_base64(mask));
  if (const auto& files = result.files) {
    object["files"] = {{"id", files->id}, {"size", files->size}, {"sha256", files->sha256}};
    if (!files->paths.empty()) object["files"]["paths"] = files->paths;
  }
  return object;
}

std::string dump_result(const json& object) {
  return object.dump(-1, ' ', false, json::error_handler_t::replace);
}

struct BadResultField {
  const char* name;
};

void check_result_field(bool holds, const char* name) {
  if (!holds) throw BadResultField{name};
}

std::int64_t result_number(const json& object, const char* name, std::int64_t most = INT64_MAX) {
  check_result_field(object.contains(name) && object.at(name).is_number_unsigned() &&
                         object.at(name).get<std::uint64_t>() <= static_cast<std::uint64_t>(most),
                     name);
  return object.at(name);
}

StoreTime result_time(const json& object, const char* name) {
  return StoreTime(std::chrono::milliseconds(result_number(object, name, latest_result_time)));
}

std::string bytes_of_base64(const json& text, const char* name) {
  auto bytes = from_base64(text.get_ref<const std::string&>());
  check_result_field(bytes && !bytes->empty(), name);
  return std::move(*bytes);
}

Caller decode_caller(const json& object) {
  return {{object.value("context", ""), object.value("link", ""), object.value("actor", ""),
           object.value("host", "")},
          {object.value("repository", ""), result_number(object, "run"), result_number(object, "run_attempt"),
           result_number(object, "job")}};
}

FailedAttempt decode_failure(const json& object) {
  FailedAttempt failure{decode_caller(object.at("winner"))};
  if (object.contains("exit")) failure.exit_code = static_cast<int>(result_number(object, "exit", 255));
  check_result_field(failure.exit_code != 0, "failures");
  return failure;
}

void decode_work(const json& object, Result& result) {
  result.exit_code = static_cast<int>(result_number(object, "exit", 255));
  result.output = object.contains("output_base64")
                      ? bytes_of_base64(object.at("output_base64"), "output_base64")
                      : object.at("output").get<std::string>();
  if (object.contains("started")) result.started = result_time(object, "started");
  result.withheld = object.value("withheld", false);
  result.errors = object.value("errors", "");
  result.omission = object.value("omission", "");
  result.outputs = object.value("outputs", NamedOutputs{});
  for (const auto& [name, value] : result.outputs) check_result_field(is_output_name(name), "outputs");
  if (object.contains("masks_base64")) {
    for (const json& mask : object.at("masks_base64"))
      result.masks.insert(bytes_of_base64(mask, "masks_base64"));
  }
  if (const auto files = object.find("files"); files != object.end()) {
    result.files = SharedFiles{files->at("id"), static_cast<std::uint64_t>(result_number(*files, "size")),
                               files->at("sha256"), files->value("paths", std::vector<std::string>())};
  }
}

Result result_from_json(const json& object) {
  const auto* const state = std::ranges::find(state_names, object.value("state", ""));
  check_result_field(state != state_names.end(), "state");
  Result result{.state = static_cast<Result::State>(state - state_names.begin()),
                .id = object.at("id"),
                .winner = decode_caller(object.at("winner")),
                .time = result_time(object, "time"),
                .deferred = object.value("deferred", false)};
  if (object.contains("failures")) {
    for (const json& failure : object.at("failures")) result.failures.push_back(decode_failure(failure));
  }
  if (result.state == Result::State::finished) decode_work(object, result);
  return result;
}

Error unreadable_result(std::string_view location, std::string_view reason) {
  return {Fault::unusable,
          fmt::format("The run-once result in {} cannot be read: {}.", printable(location), reason),
          "Use another key, or delete it if the work may be done again."};
}

}  // namespace

std::string encode_result(const Result& result) { return dump_result(result_to_json(result)); }

Result decode_result(std::string_view bytes, std::string_view location) {
  constexpr std::string_view foreign = "it is not the JSON that Holdfast writes";
  const json object = parse_json(bytes);
  if (!object.is_object()) throw unreadable_result(location, foreign);
  try {
    if (const auto format = result_number(object, "format"); format != result_format) {
      throw Error(Fault::unusable,
                  fmt::format("The run-once result in {} has format {}, and this Holdfast reads format {}.",
                              printable(location), format, result_format),
                  "Upgrade Holdfast.");
    }
    return result_from_json(object);
  } catch (const BadResultField& field) {
    throw unreadable_result(location, fmt::format("its field \"{}\" is missing or wrong", field.name));
  } catch (const json::exception&) {
    // The library's own message would quote the stored text, which may be secret.
    throw unreadable_result(location, foreign);
  }
}

void fit_result(Result& result, std::size_t capacity) {
  const std::size_t size = encode_result(result).size();
  if (size <= capacity) return;
  result.omission += fmt::format("{}Its output takes {} bytes to store, and the limit of this store is {}.",
                                 result.omission.empty() ? "" : " ", size, capacity);
  result.output.clear();
  if (encode_result(result).size() <= capacity) return;
  result.outputs.clear();
  result.masks.clear();
}

std::string encode_classic_result(const Result& result, const std::string& ref) {
  json object = result_to_json(result);
  object["v"] = classic_result_format;
  object["ref"] = ref;
  // That Action takes a missing exit code for 0, and a missing output for an empty one.
  if (result.state != Result::State::finished) {
    object["exit"] = 1;
    object["output"] = "The Holdfast job that had this key was cancelled.\n";
  } else if (!result.omission.empty()) {
    object["exit"] = std::max(result.exit_code, 1);
    object["output"] = fmt::format("Holdfast did not store the script's output. {}\n", result.omission);
  } else {
    object["output"] = result.output;
  }
  return dump_result(object);
}

std::optional<ClassicResult> decode_classic_result(std::string_view bytes, const std::string& ref) {
  const json object = parse_json(bytes);
  const auto has = [&](const char* name, const json& value) {
    return object.contains(name) && object.at(name) == value;
  };
  const bool is_copy = object.contains("ref");
  if (is_copy && !has("ref", ref)) return std::nullopt;
  if (!has("v", classic_result_format) || !has("exit", 0)) return ClassicResult{};
  if (is_copy) return ClassicResult{decode_result(bytes, "the Actions cache"), true};
  if (!object.contains("output") || !object.at("output").is_string()) return ClassicResult{};

  const auto& output = object.at("output").get_ref<const std::string&>();
  MaskFinder finder;
  finder.scan(output);
  Result result{.state = Result::State::finished,
                .winner = {.identity = {.context = "a job that used cnuss/actions-run-once"}},
                .output = blank_mask_commands(output)};
  note_secrets(result, KnownSecrets(finder.finish()));
  return ClassicResult{std::move(result)};
}

}  // namespace holdfast
