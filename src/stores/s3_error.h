#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "net/http.h"
#include "stores/s3_location.h"

namespace holdfast {

struct S3Operation {
  std::string_view verb;
  /// What a role needs for it.
  std::string_view permissions;
};

/// The service's code, such as NoSuchKey. Empty if the body is not an S3 error.
std::string s3_error_code(const HttpReply& reply);

/// What a reply means that the operation did not expect.
Error s3_error(const HttpReply& reply, const S3Operation& operation, const S3Location& location,
               std::string_view key);

}  // namespace holdfast
