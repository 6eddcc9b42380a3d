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
};

/// Such as ResourceNotFoundException. Empty if the body is not a DynamoDB error.
std::string dynamodb_error_code(const HttpReply& reply);

/// What a reply means that `operation`, such as PutItem, did not expect.
Error dynamodb_error(const HttpReply& reply, std::string_view operation, const DynamoTable& table);

}  // namespace holdfast
