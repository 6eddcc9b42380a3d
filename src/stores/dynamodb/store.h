#pragma once

#include "stores/schemes.h"
#include "stores/store_url.h"

namespace holdfast {

/// One item for each record, changed by conditional PutItem and timed by the replies' Date header.
StoreParts open_dynamodb_store(const StoreUrl& url, const StoreSettings& settings, const Runtime& runtime);

}  // namespace holdfast
