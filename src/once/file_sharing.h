// The archive passes through a temporary file. So nothing is sent before all of it has been searched for
// secrets, any block can be sent again, and blocks can arrive in any order.
#pragma once

#include "once/result_store.h"

namespace holdfast {

/// Unless the store is private, it throws and sends nothing if a file holds one of `secrets`.
SharedFiles share_files(ResultStore& store, const SharedPaths& paths, const KnownSecrets& secrets,
                        const Audience& audience, const Runtime& runtime);

/// Gives the number of files, folders and links that it restored. Throws unless each of `paths` was shared.
std::size_t restore_files(ResultStore& store, const Result& result, const SharedPaths& paths,
                          const Audience& audience, const Runtime& runtime);

}  // namespace holdfast
