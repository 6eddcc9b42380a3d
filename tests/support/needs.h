// Decorators for cases that depend on something outside the repository:
//   BOOST_AUTO_TEST_CASE(takes_turns, *needs("minio")) { ... }
#pragma once

#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <optional>
#include <string>

namespace holdfast::testing {

/// On a suite it skips each case by itself, so that the report counts them.
class Need : public boost::unit_test::decorator::base {
public:
  Need(bool met, std::string otherwise) : met_(met), otherwise_(std::move(otherwise)) {}

  void apply(boost::unit_test::test_unit& unit) override;
  boost::unit_test::decorator::base_ptr clone() const override;

private:
  bool met_;
  std::string otherwise_;
};

std::optional<std::filesystem::path> find_program(const std::string& name);

/// Skips the case when `program` is not on PATH. With CI=true the case runs anyway, and so fails.
Need needs(const std::string& program);

/// Skips the case when `folder` is absent, in CI too, since no script can install it.
Need needs_folder(const std::filesystem::path& folder);

/// Skips the case unless this process may act as another user, in CI too, where that is seldom so.
Need needs_other_users();

/// Skips the case unless `met`. With CI=true the case runs anyway.
Need needs_that(bool met, const std::string& otherwise);

}  // namespace holdfast::testing
