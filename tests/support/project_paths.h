#pragma once

#include <filesystem>

namespace holdfast::testing {

std::filesystem::path source_dir();
std::filesystem::path build_dir();

/// Published test data that is kept beside the repository, and may be absent: see `needs_folder`.
std::filesystem::path shared_dir();

/// The executable under test: HOLDFAST_TEST_BINARY, else the one in this build.
std::filesystem::path holdfast_binary();

/// Whether this build has macOS's code in place of Linux's, as under scripts/test-macos-code.
bool has_macos_code();

}  // namespace holdfast::testing
