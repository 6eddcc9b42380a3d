#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast::testing {

/// A new, empty folder that is removed with everything in it.
class ScratchDir {
public:
  ScratchDir();
  ~ScratchDir();
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  bool has(const std::filesystem::path& name) const;
  /// Empty when the file does not exist yet.
  std::string read(const std::filesystem::path& name) const;
  std::vector<std::string> lines(const std::filesystem::path& name) const;
  /// Creates missing parent folders too.
  void write(const std::filesystem::path& name, std::string_view content = "") const;

private:
  std::filesystem::path path_;
};

/// Empty when the file does not exist.
std::string read_file(const std::filesystem::path& file);

}  // namespace holdfast::testing
