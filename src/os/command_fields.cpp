#include "os/command_fields.h"

namespace holdfast {
namespace {

/// Text that may be absent travels as a list of none or one.
std::string optional_field(const std::optional<std::string>& text) {
  return field(text ? Message{*text} : Message{});
}

std::optional<std::string> read_optional(MessageReader& fields) {
  const Message texts = fields.list();
  return texts.empty() ? std::nullopt : std::optional(texts.front());
}

std::string flag_field(bool flag) { return flag ? "1" : ""; }

}  // namespace

std::string command_field(const Command& command) {
  Message fields{field(command.arguments), optional_field(command.directory),
                 optional_field(command.written_arguments)};
  for (const auto& [name, value] : command.environment)
    fields.insert(fields.end(), {name, optional_field(value)});
  return field(fields);
}

Command read_command(MessageReader& message) {
  MessageReader fields(message.list());
  Command command{.arguments = fields.list(),
                  .directory = read_optional(fields),
                  .written_arguments = read_optional(fields)};
  for (std::string name; !(name = fields.text()).empty();) command.environment[name] = read_optional(fields);
  return command;
}

std::string exit_field(const Exit& exit) {
  const StartFailure failure = exit.start_failure.value_or(StartFailure{});
  return field({field(exit.code), field(exit.at), flag_field(exit.stopped_by_times),
                flag_field(exit.was_out_of_reach), field(exit.leftovers), field(exit.still_running),
                flag_field(failure.in_entering_directory), field(failure.reason.value()),
                flag_field(failure.reason.category() == std::generic_category())});
}

Exit read_exit(MessageReader& message) {
  MessageReader fields(message.list());
  Exit exit{.code = static_cast<int>(fields.number()),
            .at = fields.instant(),
            .stopped_by_times = fields.number() != 0,
            .was_out_of_reach = fields.number() != 0,
            .leftovers = fields.list(),
            .still_running = fields.list()};
  const bool in_entering_directory = fields.number() != 0;
  const auto reason = static_cast<int>(fields.number());
  const auto& category = fields.number() != 0 ? std::generic_category() : std::system_category();
  if (reason != 0) exit.start_failure = {in_entering_directory, {reason, category}};
  return exit;
}

}  // namespace holdfast
