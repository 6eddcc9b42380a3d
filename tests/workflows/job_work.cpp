#include "workflows/job_work.h"

#include <fcntl.h>
#include <sys/file.h>

namespace holdfast::testing {

Need needs_own_processes() {
  return needs_that(std::getenv("HOLDFAST_TEST_OWN_PROCESSES") != nullptr,
                    "this must run under tests/workflows/own-processes, which needs `unshare --pid` to work");
}

JobWork::JobWork() {
  // It keeps a lock on its file for as long as it lives, and ends by itself once the folder is gone.
  files.write("work", R"(#!/bin/bash
file=${0%/*}/$1
trap 'echo >>"$file.asked"; [ "$2" = stubborn ] || exit 1' TERM
exec 9>"$file.alive"
flock 9
: >"$file.started"
while [ -e "$0" ]; do sleep 0.05 9>&-; done
)");
  permissions(files / "work", std::filesystem::perms::all);
}

bool JobWork::starts(const std::string& name) const {
  return eventually([&] { return files.has(name + ".started"); });
}

bool JobWork::is_running(const std::string& name) const {
  const OpenFd file(must_succeed(open((files / (name + ".alive")).c_str(), O_RDONLY | O_CLOEXEC), "open"));
  return flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

Step& WorkingJob::lock(const Values& more) {
  Step& step = job.uses(root_action, deploy.with(more));
  BOOST_TEST_REQUIRE(step.run().exited(0));
  return step;
}

Step& WorkingJob::start(const std::string& script, const Words& names) {
  Step& step = job.runs(script);
  step.start();
  for (const std::string& name : names) BOOST_TEST_REQUIRE(work.starts(name), name);
  return step;
}

}  // namespace holdfast::testing
