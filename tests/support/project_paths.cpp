#include "support/project_paths.h"

#include <cstdlib>
#include <string_view>

namespace holdfast::testing {

std::filesystem::path source_dir() { return SOURCE_DIR; }

std::filesystem::path build_dir() { return BUILD_DIR; }

std::filesystem::path shared_dir() { return source_dir().parent_path() / "shared"; }

std::filesystem::path holdfast_binary() {
  const char* chosen = std::getenv("HOLDFAST_TEST_BINARY");
  if (chosen != nullptr && *chosen != '\0') return std::filesystem::absolute(chosen);
  return build_dir() / "holdfast";
}

bool has_macos_code() { return std::string_view(SYSTEM) == "macos"; }

}  // namespace holdfast::testing
