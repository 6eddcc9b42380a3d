#pragma once

namespace holdfast::testing {

inline constexpr const char* dummy_access_key = "dummykey";
inline constexpr const char* dummy_secret_key = "dummysecret";
inline constexpr const char* dummy_git_token = "dummy-git-token";
inline constexpr const char* dummy_region = "us-east-1";

}  // namespace holdfast::testing
