// Shared files travel as an uncompressed tar archive of files, folders and symbolic links.
#pragma once

#include "base/stream.h"
#include "once/shared_paths.h"

namespace holdfast {

/// Is called with an entry's name and each part of what is packed for it: first the name and any link target,
/// then the content. It may throw to end the packing.
using Inspection = std::function<void(const std::string& name, std::string_view bytes)>;

/// Throws a usage error if the files are over the limit, or if one is not a file, folder or link.
void pack_files(const SharedPaths& paths, const Sink& archive, const Inspection& inspect = {});

struct Unpacked {
  /// The number of files, folders and links that were unpacked.
  std::size_t count = 0;
  /// The first of the paths that the archive lacks, or has only as a link that leads nowhere.
  std::optional<std::string> missing_path;
};

/// Writes the entries that `paths` covers. Whatever the archive holds, it writes only inside the working
/// directory, and never through a link or into a store. Where one of the paths is a link, that stays as it
/// is, and it is an error unless the link leads to the same files.
Unpacked unpack_files(const Source& archive, const SharedPaths& paths, const Pulse& pulse);

}  // namespace holdfast
