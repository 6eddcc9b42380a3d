#include "support/needs.h"

#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <string_view>

namespace holdfast::testing {
namespace {

bool in_ci() {
  const char* value = std::getenv("CI");
  return value != nullptr && std::string_view(value) == "true";
}

boost::unit_test::precondition skip_unless(bool met, const std::string& reason) {
  return boost::unit_test::precondition([met, reason](boost::unit_test::test_unit_id) {
    boost::test_tools::assertion_result result(met);
    result.message() << reason;
    return result;
  });
}

}  // namespace

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    auto candidate = std::filesystem::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0 && !is_directory(candidate)) return candidate;
  }
  return std::nullopt;
}

boost::unit_test::precondition needs(const std::string& program) {
  return needs_that(find_program(program).has_value(), program + " is not on PATH");
}

boost::unit_test::precondition needs_folder(const std::filesystem::path& folder) {
  return skip_unless(is_directory(folder), folder.string() + " is absent");
}

boost::unit_test::precondition needs_that(bool met, const std::string& otherwise) {
  return skip_unless(met || in_ci(), otherwise);
}

}  // namespace holdfast::testing
