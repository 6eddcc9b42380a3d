// Decorators for cases that depend on something outside the repository:
//   BOOST_AUTO_TEST_CASE(takes_turns, *needs("minio")) { ... }
#pragma once

#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <optional>
#include <string>

namespace holdfast::testing {

std::optional<std::filesystem::path> find_program(const std::string& name);

/// Skips the case when `program` is not on PATH. With CI=true the case runs anyway, and so fails.
boost::unit_test::precondition needs(const std::string& program);

/// Skips the case when `folder` is absent, in CI too, since no script can install it.
boost::unit_test::precondition needs_folder(const std::filesystem::path& folder);

/// Skips the case unless `met`. With CI=true the case runs anyway.
boost::unit_test::precondition needs_that(bool met, const std::string& otherwise);

}  // namespace holdfast::testing
