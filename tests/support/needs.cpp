#include "support/needs.h"

#include <unistd.h>
#include <boost/test/tree/traverse.hpp>
#include <boost/test/tree/visitor.hpp>

#include <cstdlib>
#include <sstream>
#include <string_view>

namespace holdfast::testing {
namespace {

bool in_ci() {
  const char* value = std::getenv("CI");
  return value != nullptr && std::string_view(value) == "true";
}

class CaseSkipper : public boost::unit_test::test_tree_visitor {
public:
  explicit CaseSkipper(const std::string& reason) { verdict_.message() << reason; }

  using test_tree_visitor::visit;
  void visit(const boost::unit_test::test_case& test) override {
    boost::unit_test::framework::get<boost::unit_test::test_case>(test.p_id).add_precondition(
        [verdict = verdict_](boost::unit_test::test_unit_id) { return verdict; });
  }

private:
  boost::test_tools::assertion_result verdict_{false};
};

}  // namespace

void Need::apply(boost::unit_test::test_unit& unit) {
  if (met_) return;
  CaseSkipper skipper(otherwise_);
  traverse_test_tree(unit, skipper, /*ignore_status=*/true);
}

boost::unit_test::decorator::base_ptr Need::clone() const {
  return boost::unit_test::decorator::base_ptr(new Need(*this));
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    auto candidate = std::filesystem::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0 && !is_directory(candidate)) return candidate;
  }
  return std::nullopt;
}

Need needs(const std::string& program) {
  return needs_that(find_program(program).has_value(), program + " is not on PATH");
}

Need needs_folder(const std::filesystem::path& folder) {
  return {is_directory(folder), folder.string() + " is absent"};
}

Need needs_other_users() {
  constexpr uid_t nobody = 65534;
  const bool permitted = geteuid() == 0 && seteuid(nobody) == 0 && seteuid(0) == 0;
  return {permitted, "only root can act as another user"};
}

Need needs_that(bool met, const std::string& otherwise) { return {met || in_ci(), otherwise}; }

}  // namespace holdfast::testing
