// The archive is sent while it is packed, and unpacked while it arrives. It passes through a temporary file,
// so that any block can be sent again, and blocks can arrive in any order.
#pragma once

#include "once/result_store.h"

namespace holdfast {

/// Unless the store is private, it throws if a file holds one of `secrets`, and nothing is stored.
SharedFiles share_files(ResultStore& store, const SharedPaths& paths, const KnownSecrets& secrets,
                        const Audience& audience, const Runtime& runtime);

/// Gives the number of files, folders and links that it restored. Throws unless each of `paths` was shared.
std::size_t restore_files(ResultStore& store, const Result& result, const SharedPaths& paths,
                          const Audience& audience, const Runtime& runtime);

}  // namespace holdfast
