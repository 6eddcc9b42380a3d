#include "os/temporary_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/text.h"
#include "os/posix/descriptor.h"
#include "os/system.h"

namespace holdfast {

std::string temporary_folder() {
  return environment("RUNNER_TEMP").value_or(environment("TMPDIR").value_or("/tmp"));
}

TemporaryFile::TemporaryFile(const Plan& plan)
    : path_(fmt::format("{}/{}XXXXXX{}", temporary_folder(), plan.prefix, plan.extension)) {
  const Descriptor file(mkostemps(path_.data(), static_cast<int>(plan.extension.size()), O_CLOEXEC));
  if (file && write_all(file.get(), plan.content)) return;
  const int cause = errno;
  if (file) unlink(path_.c_str());
  errno = cause;
  throw system_failure(Fault::unusable, fmt::format("{} {}", plan.action, quote(path_)),
                       "Check that the runner's temporary folder exists and has space.");
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

}  // namespace holdfast
