#pragma once

#include <memory>

#include "lock/blob_store.h"
#include "stores/s3/client.h"

namespace holdfast {

std::unique_ptr<BlobStore> open_s3_blobs(std::unique_ptr<S3Client> s3, Clock& clock);

}  // namespace holdfast
