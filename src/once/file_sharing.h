// The archive passes through a temporary file, so that its size is known before it is sent, and its digest is
// checked before any of it is unpacked.
#pragma once

#include "once/result_store.h"

namespace holdfast {

/// Unless the store is private, it throws and sends nothing if a file holds one of `secrets`.
SharedFiles share_files(ResultStore& store, const SharedPaths& paths, const KnownSecrets& secrets,
                        const Pulse& pulse);

/// Gives the number of files, folders and links that it restored. Throws unless each of `paths` was shared.
std::size_t restore_files(ResultStore& store, const Result& result, const SharedPaths& paths,
                          const Pulse& pulse);

}  // namespace holdfast
