#include "cli/output.h"

#include <fmt/core.h>

#include "os/streams.h"

namespace holdfast {

std::optional<Error> output_failure(const Events& cancel, bool reader_must_stay) {
  drain(Stream::output, cancel);
  const std::error_code failure = write_failure(Stream::output);
  if (!failure || (failure == std::errc::broken_pipe && !reader_must_stay)) return std::nullopt;
  return Error(Fault::usage, fmt::format("Could not write to stdout: {}.", failure.message()),
               "Check where stdout goes.");
}

}  // namespace holdfast
