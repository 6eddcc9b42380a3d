#pragma once

#include "stores/schemes.h"
#include "stores/store_url.h"

namespace holdfast {

/// One file for each record, in a folder that is made on the first write. For the processes of one machine.
StoreParts open_file_store(const StoreUrl& url, const StoreSettings& settings, const Runtime& runtime);

/// Whether a file has the name of a record or an archive of some folder store, or of one that is being
/// written.
bool is_store_file_name(std::string_view name);

/// For a full path.
std::string file_url_of(const std::string& path);

}  // namespace holdfast
