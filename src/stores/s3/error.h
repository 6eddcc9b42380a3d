#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "net/http.h"
#include "stores/s3/location.h"

namespace holdfast {

struct S3Operation {
  std::string_view verb;
  /// What a role needs for it.
  std::string_view permissions;
};

/// S3 can fail after it has sent 200, and then the body is an error or is cut short. Not for an object's
/// body.
bool hides_failure(const HttpReply& reply);

bool is_for_another_region(const HttpReply& reply);

/// The bucket's region, unchecked. Empty if the reply does not say.
std::string region_named_in(const HttpReply& reply);

/// What a reply means that the operation did not expect.
Error s3_error(const HttpReply& reply, const S3Operation& operation, const S3Location& location,
               std::string_view key);

}  // namespace holdfast
