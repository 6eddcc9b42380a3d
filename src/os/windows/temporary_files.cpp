#include <fmt/core.h>

#include <cerrno>

#include "base/text.h"
#include "os/file.h"
#include "os/spool_file.h"
#include "os/system.h"
#include "os/temporary_file.h"
#include "os/windows/open_file.h"
#include "os/windows/random_names.h"
#include "os/windows/this_user.h"

namespace holdfast {
namespace {

std::string new_temporary_path(std::string_view prefix, std::string_view extension) {
  return fmt::format("{}\\{}{}{}", temporary_folder(), prefix, random_letters(12), extension);
}

Handle create_private_file(const std::string& path, DWORD flags) {
  return open_file(path, {.access = GENERIC_READ | GENERIC_WRITE,
                          .creation = CREATE_NEW,
                          .flags = flags,
                          .rights = for_this_user_only()});
}

Error spool_failure(std::string_view verb) {
  return system_failure(
      Fault::unusable, fmt::format("{} a temporary file in {}", verb, quote(temporary_folder())),
      "That folder (RUNNER_TEMP, else TMP) must exist, with room for a copy of what is shared.");
}

}  // namespace

// It keeps its backslashes, since cmd takes a slash in a script's path for an option.
std::string temporary_folder() {
  std::string folder = environment("RUNNER_TEMP").value_or(narrow(filled_text([](wchar_t* room, DWORD size) {
    return GetTempPathW(size, room);
  })));
  if (folder.ends_with('\\')) folder.pop_back();
  return folder;
}

TemporaryFile::TemporaryFile(const Plan& plan) : path_(new_temporary_path(plan.prefix, plan.extension)) {
  const Handle file = create_private_file(path_, 0);
  if (file && write_all(file.get(), plan.content)) return;
  const int cause = errno;
  if (file) remove_file(path_);
  errno = cause;
  throw system_failure(Fault::unusable, fmt::format("{} {}", plan.action, quote(path_)),
                       "Check that the runner's temporary folder exists and has space.");
}

TemporaryFile::~TemporaryFile() { remove_file(path_); }

struct SpoolFile::Handle {
  holdfast::Handle file = create_private_file(new_temporary_path("holdfast-", ""), FILE_FLAG_DELETE_ON_CLOSE);
};

SpoolFile::SpoolFile() : handle_(std::make_unique<Handle>()) {
  if (!handle_->file) throw spool_failure("create");
}

SpoolFile::~SpoolFile() = default;

void SpoolFile::write(std::uint64_t offset, std::string_view bytes) const {
  if (!write_all(handle_->file.get(), bytes, offset)) throw spool_failure("write");
}

std::size_t SpoolFile::read(std::uint64_t offset, std::span<char> room) const {
  const std::size_t count = read_some(handle_->file.get(), room, offset).value_or(0);
  if (count == 0) throw spool_failure("read");
  return count;
}

}  // namespace holdfast
