#pragma once

#include <fmt/core.h>

#include "support/process.h"
#include "support/text.h"

namespace holdfast::testing {

/// A PID namespace with its own /proc. A step in it has no parent that it can see, as under `docker exec`.
class JobContainer {
public:
  JobContainer() {
    BOOST_TEST_REQUIRE(eventually([&] {
      first_process_ = trim(read_file(fmt::format("/proc/{0}/task/{0}/children", unshare_.pid())));
      return !first_process_.empty() && read_file("/proc/" + first_process_ + "/comm") == "tail\n";
    }));
  }

  /// For `Job::container`.
  Words entry() const { return {"nsenter", "--pid", "--mount", "--target", first_process_}; }

private:
  Process unshare_{{"unshare", "--pid", "--fork", "--mount-proc", "--kill-child", "tail", "-f", "/dev/null"}};
  std::string first_process_;
};

}  // namespace holdfast::testing
