#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/stream.h"
#include "os/temporary_file.h"

namespace holdfast {

using NamedOutputs = std::map<std::string, std::string>;

/// Reads text as the runner reads $GITHUB_OUTPUT, and throws a usage error where that would fail the step.
NamedOutputs parse_outputs(std::string_view text);

/// Adds the outputs of the `set-output` commands in `printed`. If a name is also in `written`, that
/// value counts, as it does for the runner.
NamedOutputs with_printed_outputs(const Source& printed, const NamedOutputs& written);

/// Whether `set_output` can write this name without it being read as something else.
bool is_output_name(std::string_view name);

/// A private file to give a script as its $GITHUB_OUTPUT. It is removed when this object is destroyed.
class OutputFile {
public:
  OutputFile();

  [[nodiscard]] const std::string& path() const { return file_.path(); }
  [[nodiscard]] std::string read() const;

private:
  TemporaryFile file_;
};

}  // namespace holdfast
