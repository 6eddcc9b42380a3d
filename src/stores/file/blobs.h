#pragma once

#include <memory>
#include <string>

#include "lock/blob_store.h"

namespace holdfast {

/// Blobs as files beside the records, in a folder that exists by the time one is written.
std::unique_ptr<BlobStore> open_file_blobs(std::string folder);

}  // namespace holdfast
