#include "os/small_file.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "base/text.h"
#include "os/file.h"
#include "os/system.h"

namespace holdfast {

std::string read_small_file(const std::string& path, Fault fault, const std::string& fix) {
  const auto action = "read " + quote(path);
  const auto file = FileReader::open(path);
  auto bytes = file ? file->read(limits::reply_bytes + 1) : std::nullopt;
  if (!bytes) throw system_failure(fault, action, fix);
  if (bytes->size() <= limits::reply_bytes) return std::move(*bytes);
  throw Error(fault, fmt::format("{} is over the limit of {} MiB.", quote(path), limits::reply_bytes >> 20),
              fix);
}

}  // namespace holdfast
