#pragma once

#include <memory>

#include "lock/diagnostics.h"

namespace holdfast {

class DynamoClient;
class S3Client;
struct Runtime;

Diagnostics s3_diagnostics(const std::shared_ptr<S3Client>& s3, const Runtime& runtime);
Diagnostics dynamodb_diagnostics(const std::shared_ptr<DynamoClient>& client, const Runtime& runtime);

}  // namespace holdfast
