#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "net/http.h"

namespace holdfast {

struct DynamoTable {
  std::string name;
  std::string region;
  HttpUrl endpoint;
  bool custom_endpoint = false;
};

/// What a reply means that `operation`, such as PutItem, did not expect.
Error dynamodb_error(const HttpReply& reply, std::string_view operation, const DynamoTable& table);

}  // namespace holdfast
