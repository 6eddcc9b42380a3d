#pragma once

#include <string>
#include <string_view>

namespace holdfast {

/// The folder that RUNNER_TEMP names, or else TMPDIR, or else /tmp.
std::string temporary_folder();

/// A new file in the temporary folder that only this user can read. It is removed when this is destroyed.
class TemporaryFile {
public:
  struct Plan {
    /// The file's name is `prefix`, some random letters, and `extension`.
    std::string_view prefix;
    std::string_view extension;
    std::string_view content;
    /// The words between "Could not" and the file's path in the error, such as "write the script to".
    std::string_view action;
  };

  explicit TemporaryFile(const Plan& plan);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  [[nodiscard]] const std::string& path() const { return path_; }

private:
  std::string path_;
};

}  // namespace holdfast
