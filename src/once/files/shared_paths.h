#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "once/files/path_selection.h"
#include "once/files/store_folder.h"

namespace holdfast {

/// The files and folders that a result shares, as patterns below a working directory.
class SharedPaths {
public:
  /// `list` has one a line. Throws a usage error for one that leads outside `directory`, or that is written
  /// for a shell or for YAML and so could never match.
  SharedPaths(std::string_view list, const std::string& directory);

  /// Leaves out the folder of the store that is in use. Throws a usage error if one of the paths lies in it.
  void leave_out_store(const std::string& folder);

  [[nodiscard]] bool empty() const { return selection_.patterns().empty(); }
  [[nodiscard]] const PathSelection& selection() const { return selection_; }

  /// The working directory, as a full path.
  [[nodiscard]] const std::string& directory() const { return directory_; }

  /// The same with its links resolved, and a final slash.
  [[nodiscard]] std::string real_directory() const;

  [[nodiscard]] const StoreFolder& store() const { return store_; }

private:
  std::string directory_;
  PathSelection selection_;
  StoreFolder store_;
};

Error path_in_store(const std::string& name);

}  // namespace holdfast
