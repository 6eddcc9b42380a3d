// Shared files travel as an uncompressed tar archive of files, folders and symbolic links.
#pragma once

#include "base/stream.h"
#include "once/shared_paths.h"

namespace holdfast {

/// Throws a usage error if the files are over the limit, or one of them is of another kind.
void pack_files(const SharedPaths& paths, const Sink& archive);

/// Writes the entries that `paths` covers, and gives their number. Whatever the archive holds, it writes only
/// inside the working directory, and never through a link.
std::size_t unpack_files(const Source& archive, const SharedPaths& paths, const Pulse& pulse);

}  // namespace holdfast
