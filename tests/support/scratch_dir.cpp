#include "support/scratch_dir.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "support/text.h"

namespace holdfast::testing {

ScratchDir::ScratchDir() {
  auto pattern = (std::filesystem::temp_directory_path() / "holdfast-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

ScratchDir::~ScratchDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

bool ScratchDir::has(const std::filesystem::path& name) const { return exists(path_ / name); }

std::string ScratchDir::read(const std::filesystem::path& name) const { return read_file(path_ / name); }

std::vector<std::string> ScratchDir::lines(const std::filesystem::path& name) const {
  return split(read(name), '\n');
}

void ScratchDir::write(const std::filesystem::path& name, std::string_view content) const {
  const auto file = path_ / name;
  create_directories(file.parent_path());
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << content).flush()) throw std::runtime_error("cannot write " + file.string());
}

std::string read_file(const std::filesystem::path& file) {
  std::ostringstream content;
  content << std::ifstream(file, std::ios::binary).rdbuf();
  return content.str();
}

}  // namespace holdfast::testing
