#pragma once

#include "base/runtime.h"
#include "base/stream.h"
#include "once/files/shared_paths.h"

namespace holdfast {

struct Unpacking {
  /// The winner's paths. It is empty if the result does not say.
  PathSelection shared;
  /// It throws if the archive's bytes are not the right ones. Nothing is put in place before it has returned.
  std::function<void()> verify = [] {};
  Pulse pulse = [] {};
};

struct Unpacked {
  /// The number of files, folders and links that were unpacked.
  std::size_t count = 0;
  /// The first of the paths that the archive lacks, has only a part of, or has as a link that leads nowhere.
  std::optional<std::string> missing_path;
};

/// Writes the entries that `paths` selects. Whatever the archive holds, it writes only inside the working
/// directory, and never through a link or into a store. Where one of the paths is a link, that stays as it
/// is, and it is an error unless the link leads to the same files.
Unpacked unpack_files(const Source& archive, const SharedPaths& paths, const Unpacking& how,
                      const Runtime& runtime);

}  // namespace holdfast
