#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "once/store_folder.h"

namespace holdfast {

/// A file, folder or link to pack.
struct SharedEntry {
  /// Its full path.
  std::string source;
  /// It stands in for a link that a path names, or lies in a folder that does.
  bool behind_link = false;
};

/// By their names relative to the working directory, so each folder comes before its contents.
using SharedEntries = std::map<std::string, SharedEntry>;

/// The files and folders that a result shares, as names or shell patterns below a working directory.
/// A .git is among them only where one of them names it, and the files of a folder store never are.
class SharedPaths {
public:
  /// `list` has one a line. Throws a usage error for one that leads outside `directory`.
  SharedPaths(std::string_view list, const std::string& directory);

  /// Leaves out the folder of the store that is in use. Throws a usage error if one of the paths lies in it.
  void leave_out_store(const std::string& folder);

  [[nodiscard]] bool empty() const { return patterns_.empty(); }
  [[nodiscard]] const std::vector<std::string>& patterns() const { return patterns_; }

  /// The working directory, as a full path.
  [[nodiscard]] const std::string& directory() const { return directory_; }

  /// What exists of them. A link that one of them names is followed, and a link inside a folder is not.
  /// Throws a usage error if one of them matches nothing.
  [[nodiscard]] SharedEntries expand() const;

  /// For each of the paths that covers a relative name: the name or its parent, whichever the path matches.
  [[nodiscard]] std::map<std::string, std::string> roots_of(const std::string& name) const;

  /// Whether unpacking an entry of this name would change a folder store.
  [[nodiscard]] bool belongs_to_a_store(const std::string& name, bool is_folder) const;

  /// The first of the paths that may take in more than a winner with the paths `shared` has packed.
  [[nodiscard]] std::optional<std::string> first_beyond(const std::vector<std::string>& shared) const;

private:
  void add_tree(const std::string& name, const std::filesystem::path& source, bool behind_link,
                SharedEntries& entries) const;
  void follow_link(const std::string& name, bool is_named, SharedEntries& entries) const;

  std::string directory_;
  std::vector<std::string> patterns_;
  StoreFolder store_;
};

}  // namespace holdfast
