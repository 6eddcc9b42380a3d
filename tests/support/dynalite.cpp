#include "support/dynalite.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "support/text.h"

namespace holdfast::testing {

TestTable::TestTable(std::string endpoint, const std::string& name) : endpoint_(std::move(endpoint)) {
  static int made = 0;
  name_ = name.empty() ? fmt::format("locks-{}", ++made) : name;
  call("CreateTable", R"({"BillingMode": "PAY_PER_REQUEST",
                          "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}],
                          "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}]})"_json);
  if (!eventually([&] { return call("DescribeTable", {})["Table"]["TableStatus"] == "ACTIVE"; }))
    throw std::runtime_error(name_ + " did not become active");
}

std::string TestTable::store_url_via(const std::string& endpoint) const {
  return fmt::format("dynamodb://{}?endpoint={}", name_, endpoint);
}

nlohmann::json TestTable::call(const std::string& operation, nlohmann::json request) const {
  request["TableName"] = name_;
  const WebHeaders headers{{"content-type", "application/x-amz-json-1.0"},
                           {"x-amz-target", "DynamoDB_20120810." + operation}};
  const auto reply =
      send_web_request(endpoint_, {.method = "POST", .headers = headers, .body = request.dump()}, "dynamodb");
  if (reply.status == 200) return nlohmann::json::parse(reply.body);
  if (contains(reply.body, "ConditionalCheckFailedException")) return nullptr;
  throw std::runtime_error(fmt::format("{}: {} {}", operation, reply.status, reply.body));
}

Dynalite::Dynalite()
    : server_({"dynalite", "--host", "127.0.0.1", "--port", std::to_string(port_.number()), "--path",
               data_.path(), "--createTableMs", "0"},
              {}, [this] { return port_.accepts_connections(); }) {}

Dynalite& Dynalite::shared() {
  static Dynalite dynalite;
  return dynalite;
}

}  // namespace holdfast::testing
