#include "action/state_copy.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <tuple>

#include "base/limits.h"
#include "github/own_identity.h"
#include "os/file.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr std::string_view copy_extension = ".state";
constexpr std::string_view taken_extension = ".taken";

/// The name has the job's token, since a post must never end a step of a job that shares the folder.
std::filesystem::path folder_of_state_copies(std::string_view action) {
  const auto temporary = environment("RUNNER_TEMP");
  const std::string job = own_job_token();
  if (!temporary || job.empty()) return {};
  return std::filesystem::path(*temporary) / fmt::format("holdfast-{}-{}", job, action);
}

}  // namespace

std::string new_state_copy(std::string_view action, const std::string& keeper, Instant now) {
  const auto folder = folder_of_state_copies(action);
  if (folder.empty()) return {};
  std::error_code failure;
  create_directory(folder, failure);
  return (folder / fmt::format("{:020}-{}{}", now.time_since_epoch().count(), keeper, copy_extension))
      .string();
}

// Each version is added to the end, so that a reader finds a whole one while the next is being written.
void update_state_copy(const std::string& path, const Message& state) {
  if (const auto file = FileWriter::open_to_append(path)) std::ignore = file->write(encode_message(state));
}

Message read_state_copy(const std::string& path) {
  const auto file = FileReader::open(path);
  std::string bytes = file ? file->read(limits::reply_bytes).value_or("") : "";
  Message latest;
  while (auto state = take_message(bytes)) latest = std::move(*state);
  return latest;
}

bool take_state_copy(const std::string& path) {
  if (path.empty()) return true;
  const std::string mark = path + std::string(taken_extension);
  if (is_readable_file(mark)) return false;
  FileWriter::open_to_append(mark);
  return true;
}

std::vector<std::string> list_state_copies(std::string_view action) {
  std::vector<std::string> paths;
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator(folder_of_state_copies(action), failure)) {
    if (entry.path().extension() == copy_extension) paths.push_back(entry.path().string());
  }
  std::ranges::sort(paths, std::greater());
  return paths;
}

}  // namespace holdfast
