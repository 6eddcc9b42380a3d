#pragma once

#include "stores/schemes.h"
#include "stores/store_url.h"

namespace holdfast {

/// One object for each record, changed by conditional PUT and timed by the replies' Date header.
StoreParts open_s3_store(const StoreUrl& url, const StoreSettings& settings, const Runtime& runtime);

}  // namespace holdfast
