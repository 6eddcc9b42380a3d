#include "action/once_outputs.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/text.h"
#include "base/text_stream.h"
#include "github/actions_log.h"
#include "github/step_io.h"
#include "once/spool.h"
#include "os/streams.h"

namespace holdfast {
namespace {

constexpr std::array<std::string_view, 4> own_output_names{"output", "outputs", "winner", "exit-code"};

/// GitHub allows a job 1 MB of outputs, counted as UTF-16.
constexpr std::size_t largest_job_output = std::size_t{512} << 10;

/// How far a replay gets ahead of the runner.
constexpr std::size_t replay_backlog = std::size_t{1} << 20;

Source as_output_text(std::string_view what, const Source& bytes, Log& log) {
  if (is_utf8(bytes)) return bytes;
  log.warning(
      fmt::format("{} is not UTF-8, as a step's outputs must be, so they have ? for each stray byte.\n  To "
                  "share bytes, write them to a file and list it in `path`.",
                  what));
  Spool text;
  copy_text(bytes, [&](std::string_view part) { text.append(force_utf8(part)); });
  return text.finish();
}

void blank_masks_in(Result& result) {
  // Whatever happens, the result must not keep the values.
  const Source unblanked = std::exchange(result.output, {});
  try {
    Spool blanked;
    blank_mask_commands(unblanked, blanked.sink());
    result.output = blanked.finish();
  } catch (const Error& error) {
    result.omission = "Its stdout could not be kept. " + error.cause();
  }
}

void set_checked_output(const std::string& name, const Source& value, Log& log) {
  if (value.size > largest_job_output) {
    log.warning(
        fmt::format("The output {} has {} bytes. It is set in full, but is too large for a job output or a "
                    "variable.\n  Write it to a file and list that in `path`.",
                    quote(name), value.size));
  }
  set_output(name, value);
}

}  // namespace

void complete_step_result(const RecordedRun& recorded, const OutputFile& outputs, Result& result, Log& log) {
  // The runner would not see a command of ours in the middle of a line.
  if (recorded.left_line_open) print(Stream::output, "\n");
  if (!recorded.masks.empty()) blank_masks_in(result);
  result.outputs = parse_outputs(
      bytes_of(as_output_text("What the script wrote to $GITHUB_OUTPUT", source_of(outputs.read()), log)));
}

void replay_in_step(const Result& result, const Events& cancel) {
  std::string mask_commands;
  for (const std::string& mask : result.masks) mask_commands += workflow_command("add-mask", mask);
  print(Stream::output, mask_commands);
  // It is masked here as well, because the runner would not know a value that defusing has changed.
  Masker masker(result.masks);
  CommandDefuser defuser;
  bool is_line_open = false;
  bool is_cancelled = false;
  const auto show = [&](const std::string& text) {
    if (text.empty() || is_cancelled) return;
    print(Stream::output, text);
    is_line_open = !text.ends_with('\n');
    is_cancelled = !drain(Stream::output, cancel, never, replay_backlog);
  };
  copy_stream(result.output, [&](std::string_view bytes) { show(defuser.add(masker.add(bytes))); });
  show(defuser.add(masker.finish()));
  show(defuser.finish());
  if (is_line_open) print(Stream::output, "\n");
}

void set_once_outputs(const OnceOutcome& outcome, Log& log) {
  set_output("winner", outcome.winner ? "true" : "false");
  if (!outcome.result) return;
  const Result& result = *outcome.result;
  const Source output = as_output_text("The script's stdout", result.output, log);
  const NamedOutputs outputs = with_printed_outputs(output, result.outputs);
  for (const auto& [name, value] : outputs) {
    if (std::ranges::count(own_output_names, to_lower(name)) == 0) {
      set_checked_output(name, source_of(value), log);
    } else {
      log.warning(fmt::format(
          "The script's output {} has the name of one of this Action's, so it is only in `outputs`.",
          quote(name)));
    }
  }
  set_checked_output("output", output, log);
  set_output("outputs", nlohmann::json(outputs).dump());
  set_output("exit-code", std::to_string(result.exit_code));
}

}  // namespace holdfast
