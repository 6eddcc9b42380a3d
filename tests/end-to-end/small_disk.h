#pragma once

#include <fmt/core.h>

#include "support/process.h"

namespace holdfast::testing {

/// A file system of 64 KiB, which exists only in a mount namespace of its own.
class SmallDisk {
public:
  bool mounted() { return static_cast<bool>(owner_.prints("mounted")); }
  std::filesystem::path path() const {
    return fmt::format("/proc/{}/root{}", owner_.pid(), place_.path().string());
  }

private:
  ScratchDir place_;
  Process owner_{{"unshare", "--map-root-user", "--mount", "sh", "-c",
                  R"(mount -t tmpfs -o size=64k none "$0" && echo mounted && exec cat)", place_.path()},
                 {.keep_input_open = true}};
};

inline boost::test_tools::assertion_result may_mount(boost::unit_test::test_unit_id /*test*/) {
  boost::test_tools::assertion_result result(SmallDisk().mounted());
  result.message() << "this user may not make a mount namespace";
  return result;
}

}  // namespace holdfast::testing
