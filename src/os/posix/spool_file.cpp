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

constexpr std::size_t spool_block_bytes = std::size_t{64} << 10;

Error spool_failure(std::string_view verb) {
  return system_failure(Fault::unusable,
                        fmt::format("{} a temporary file in {}", verb, quote(temporary_folder())),
                        "That folder (RUNNER_TEMP, else TMPDIR) needs room for a copy of the shared files.");
}

}  // namespace

struct SpoolFile::Handle {
  Descriptor file;
};

SpoolFile::SpoolFile() : handle_(std::make_unique<Handle>()), block_(spool_block_bytes, '\0') {
  std::string path = temporary_folder() + "/holdfast-XXXXXX";
  handle_->file = Descriptor(mkostemp(path.data(), O_CLOEXEC | O_APPEND));
  if (!handle_->file) throw spool_failure("create");
  unlink(path.c_str());
}

SpoolFile::~SpoolFile() = default;

void SpoolFile::append(std::string_view bytes) {
  if (!write_all(handle_->file.get(), bytes)) throw spool_failure("write");
  size_ += bytes.size();
}

void SpoolFile::clear() {
  if (ftruncate(handle_->file.get(), 0) != 0) throw spool_failure("empty");
  size_ = 0;
}

std::string_view SpoolFile::read(std::uint64_t offset) {
  const ssize_t count = pread(handle_->file.get(), block_.data(), block_.size(), static_cast<off_t>(offset));
  if (count < 0) throw spool_failure("read");
  return {block_.data(), static_cast<std::size_t>(count)};
}

}  // namespace holdfast
