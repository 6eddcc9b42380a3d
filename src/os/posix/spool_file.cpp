#include "os/spool_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text.h"
#include "os/posix/descriptor.h"
#include "os/system.h"
#include "os/temporary_file.h"

namespace holdfast {
namespace {

Error spool_failure(std::string_view verb) {
  return system_failure(
      Fault::unusable, fmt::format("{} a temporary file in {}", verb, quote(temporary_folder())),
      "That folder (RUNNER_TEMP, else TMPDIR) must exist, with room for a copy of what is shared.");
}

}  // namespace

struct SpoolFile::Handle {
  Descriptor file;
};

SpoolFile::SpoolFile() : handle_(std::make_unique<Handle>()) {
  std::string path = temporary_folder() + "/holdfast-XXXXXX";
  handle_->file = Descriptor(mkostemp(path.data(), O_CLOEXEC));
  if (!handle_->file) throw spool_failure("create");
  unlink(path.c_str());
}

SpoolFile::~SpoolFile() = default;

void SpoolFile::write(std::uint64_t offset, std::string_view bytes) const {
  if (!write_all_at(handle_->file.get(), offset, bytes)) throw spool_failure("write");
}

std::size_t SpoolFile::read(std::uint64_t offset, std::span<char> room) const {
  const ssize_t count = pread(handle_->file.get(), room.data(), room.size(), static_cast<off_t>(offset));
  if (count <= 0) throw spool_failure("read");
  return count;
}

}  // namespace holdfast
