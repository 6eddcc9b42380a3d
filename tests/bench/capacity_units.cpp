#include "bench/capacity_units.h"

#include <nlohmann/json.hpp>

namespace holdfast::testing {
namespace {

constexpr std::int64_t bytes_in_a_write_unit = 1024;
constexpr std::int64_t bytes_in_a_read_unit = 4096;

/// An item's size is that of its attributes' names and values. All of a record's attributes are strings.
std::int64_t item_bytes(const nlohmann::json& item) {
  std::int64_t bytes = 0;
  for (const auto& [name, value] : item.items())
    bytes += std::ssize(name) + std::ssize(value.at("S").get_ref<const std::string&>());
  return bytes;
}

std::int64_t started_units(std::int64_t bytes, std::int64_t bytes_in_a_unit) {
  return std::max<std::int64_t>(1, (bytes + bytes_in_a_unit - 1) / bytes_in_a_unit);
}

}  // namespace

CapacityUnitMeter::CapacityUnitMeter(const std::string& upstream_url) : proxy_(upstream_url) {
  proxy_.intercept(
      any_request(), [this](const WebRequest& request) { return pass(request); }, FaultProxy::always);
}

WebReply CapacityUnitMeter::pass(const WebRequest& request) {
  const std::string operation = request.header("x-amz-target");
  const auto asked = nlohmann::json::parse(request.body);
  if (operation.ends_with(".PutItem")) return pass_write(request, asked.at("Item"));
  WebReply reply = proxy_.forward(request);
  if (operation.ends_with(".GetItem") && asked.value("ConsistentRead", false) && reply.status == 200) {
    read_units_ += started_units(item_bytes(nlohmann::json::parse(reply.body)["Item"]), bytes_in_a_read_unit);
  } else {
    ++uncounted_;
  }
  return reply;
}

WebReply CapacityUnitMeter::pass_write(const WebRequest& request, const nlohmann::json& item) {
  const std::int64_t bytes = item_bytes(item);
  const std::lock_guard guard(writing_);
  std::int64_t& stored = stored_bytes_[item.at("id").dump()];
  write_units_ += started_units(std::max(stored, bytes), bytes_in_a_write_unit);
  WebReply reply = proxy_.forward(request);
  if (reply.status == 200) stored = bytes;
  return reply;
}

}  // namespace holdfast::testing
