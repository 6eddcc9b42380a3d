#include "support/wrong_clock.h"

#include <ctime>
#include <fstream>

#include "support/project_paths.h"
#include "support/text.h"

namespace holdfast::testing {
namespace {

/// A dynamic executable names its loader in its first page.
bool is_static(const std::filesystem::path& executable) {
  std::string first_page(4096, '\0');
  std::ifstream(executable).read(first_page.data(), std::ssize(first_page));
  return !contains(first_page, "/ld-");
}

}  // namespace

Need needs_wrong_clock() {
  if (is_static(holdfast_binary())) return {false, "faketime cannot move a static executable's clock"};
  return needs("faketime");
}

EnvChanges wrong_clock(const std::string& offset) {
  const auto library = trim(run_process({"faketime", "-f", "+0", "printenv", "LD_PRELOAD"}).out);
  EnvChanges env{{"LD_PRELOAD", library}, {"FAKETIME", offset}, {"FAKETIME_DONT_FAKE_MONOTONIC", "1"}};
  const auto seen = std::stoll(run_process({"date", "+%s"}, {.env = env}).out);
  if (offset.starts_with('-') ? seen >= std::time(nullptr) : seen <= std::time(nullptr)) {
    throw std::runtime_error("faketime did not move the clock");
  }
  return env;
}

}  // namespace holdfast::testing
