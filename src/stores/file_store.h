#pragma once

#include "stores/schemes.h"
#include "stores/store_url.h"

namespace holdfast {

/// One file for each record, in a folder that is made on the first write. For the processes of one machine.
Backend open_file_store(const StoreUrl& url, const StoreSettings& settings, const Runtime& runtime);

}  // namespace holdfast
