#pragma once

#include "stores/schemes.h"
#include "stores/store_url.h"

namespace holdfast {

/// git+https://HOST/OWNER/REPO, or git+http://.
StoreParts open_git_store(const StoreUrl& url, const StoreSettings& settings, const Runtime& runtime);

}  // namespace holdfast
