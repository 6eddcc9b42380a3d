#include "os/full_disk.h"

#include <fmt/core.h>

#include <cerrno>

#include "base/text.h"
#include "os/system.h"

namespace holdfast {

std::optional<Error> failure_for_lack_of_space(std::string_view verb, const std::string& path) {
  if (errno != ENOSPC) return std::nullopt;
  return system_failure(
      Fault::no_space, fmt::format("{} {}", verb, printable(path)),
      "That drive, or this user's quota on it, is full. Free some space there. Nothing was written.");
}

}  // namespace holdfast
