#include "github/output_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "github/workflow_commands.h"
#include "os/file.h"
#include "os/shells.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// The line itself is not shown, since it may be part of a secret.
Error bad_output_line(std::ptrdiff_t index, std::string_view problem) {
  return {Fault::usage,
          fmt::format("Line {} of what the script wrote to $GITHUB_OUTPUT {}.", index + 1, problem),
          "Write NAME=VALUE, or for several lines NAME<<END, then the lines, then END."};
}

/// Names that differ only in letter case are one output, which keeps its first spelling and its last value.
class OutputCollector {
public:
  void set(const std::string& name, std::string value) {
    outputs_[spellings_.try_emplace(to_lower(name), name).first->second] = std::move(value);
  }

  NamedOutputs finish() { return std::move(outputs_); }

private:
  std::map<std::string, std::string> spellings_;
  NamedOutputs outputs_;
};

}  // namespace

NamedOutputs parse_outputs(std::string_view text) {
  OutputCollector outputs;
  const std::vector<std::string> lines = split(text, "\n");
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const std::string text_of_line(without_runners_return(*line));
    if (text_of_line.empty()) continue;
    const auto equals = text_of_line.find('=');
    const auto marker = std::min(equals, text_of_line.find("<<"));
    const std::string name = text_of_line.substr(0, marker);
    if (marker == std::string::npos || !is_output_name(name))
      throw bad_output_line(line - lines.begin(), "is no output");
    if (marker == equals) {
      outputs.set(name, text_of_line.substr(marker + 1));
      continue;
    }
    const std::string delimiter = text_of_line.substr(marker + 2);
    const auto end = delimiter.empty()
                         ? lines.end()
                         : std::ranges::find(line + 1, lines.end(), delimiter, without_runners_return);
    if (end == lines.end()) throw bad_output_line(line - lines.begin(), "starts a value that never ends");
    outputs.set(name, std::string(without_runners_return(join({line + 1, end}, "\n"))));
    line = end;
  }
  return outputs.finish();
}

NamedOutputs with_printed_outputs(const Source& printed, const NamedOutputs& written) {
  OutputCollector outputs;
  const auto collect = [&](std::string_view /*line*/, const PrintedCommand& command) {
    if (const auto name = command.property("name"); is_output_name(name)) outputs.set(name, command.data());
  };
  filter_commands(printed, "set-output", [](std::string_view /*text*/) {}, collect);
  for (const auto& [name, value] : written) outputs.set(name, value);
  return outputs.finish();
}

bool is_output_name(std::string_view name) {
  return !name.empty() && name.find_first_of("=\r\n") == name.npos && name.find("<<") == name.npos &&
         !name.ends_with('<');
}

OutputFile::OutputFile() : file_({.prefix = "holdfast-outputs-", .action = "create"}) {}

std::string OutputFile::read() const {
  const auto file = FileReader::open(path());
  auto text = file ? file->read(limits::output_bytes + 1) : std::nullopt;
  if (!text)
    throw system_failure(Fault::unusable, "read the script's $GITHUB_OUTPUT", "Only append to that file.");
  if (text->size() <= limits::output_bytes) return as_runner_reads(std::move(*text));
  throw Error(Fault::usage,
              fmt::format("The script wrote more than the limit of {} MiB to $GITHUB_OUTPUT.",
                          limits::output_bytes >> 20),
              "Put large values in a file, and share that with `path`.");
}

}  // namespace holdfast
