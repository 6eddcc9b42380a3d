#pragma once

#include <functional>

#include "once/files/shared_paths.h"
#include "os/file_tree.h"

namespace holdfast {

/// A file, folder or link to pack.
struct SharedEntry {
  /// Relative to the working directory.
  std::string name;
  /// Its full path, which leads through no link.
  std::string source;
  FileFacts facts;
};

struct WalkListener {
  /// Each folder comes before its contents, and the contents in the order of their names.
  std::function<void(const SharedEntry&)> on_entry;
  /// It is given the name of each socket, pipe or device, and of each folder that could not be searched.
  std::function<void(const std::string&)> on_skipped;
};

/// Visits what the paths select. A link that one of them names is followed, and a link inside a folder is
/// not. Throws a usage error, at the end, if one of them has matched nothing.
void walk_shared_files(const SharedPaths& paths, const WalkListener& listener);

/// For the reason in `errno`.
Error unreadable_shared_file(const std::string& name);

}  // namespace holdfast
