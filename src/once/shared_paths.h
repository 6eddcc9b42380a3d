#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

/// The files and folders that a result shares, as names or shell patterns below a working directory.
/// A .git is among them only where one of them names it.
class SharedPaths {
public:
  /// `list` has one a line. Throws a usage error for one that leads outside `directory`.
  SharedPaths(std::string_view list, const std::string& directory);

  [[nodiscard]] bool empty() const { return patterns_.empty(); }

  /// The working directory, as a full path.
  [[nodiscard]] const std::string& directory() const { return directory_; }

  /// What exists of them, relative to the directory, each folder before its contents. Links are not followed.
  /// Throws a usage error if one of them matches nothing.
  [[nodiscard]] std::vector<std::string> expand() const;

  /// Whether a relative name is one of them, or lies below one.
  [[nodiscard]] bool covers(const std::string& name) const;

private:
  std::string directory_;
  std::vector<std::string> patterns_;
};

}  // namespace holdfast
