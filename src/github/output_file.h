#pragma once

#include <map>
#include <string>
#include <string_view>

namespace holdfast {

using NamedOutputs = std::map<std::string, std::string>;

/// Reads text as the runner reads $GITHUB_OUTPUT, and throws a usage error where that would fail the step.
NamedOutputs parse_outputs(std::string_view text);

/// Adds the outputs of the `set-output` commands in `printed`. As with the runner, those `written` win.
NamedOutputs with_printed_outputs(std::string_view printed, const NamedOutputs& written);

/// Whether `set_output` can write this name without it being read as something else.
bool is_output_name(std::string_view name);

/// A private file to give a script as its $GITHUB_OUTPUT. It lasts as long as this does.
class OutputFile {
public:
  OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string read() const;

private:
  std::string path_;
};

}  // namespace holdfast
