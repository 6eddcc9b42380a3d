#include "os/posix/guard_messages.h"

#include "base/text.h"

namespace holdfast {
namespace {

std::string numbers_field(const std::vector<int>& numbers) {
  Message fields;
  for (const int number : numbers) fields.push_back(field(number));
  return field(fields);
}

std::vector<int> read_numbers(MessageReader& fields) {
  std::vector<int> numbers;
  for (const auto& text : fields.list()) numbers.push_back(static_cast<int>(parse_integer(text).value_or(0)));
  return numbers;
}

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

Message encode_guard_plan(const GuardPlan& plan) {
  Message fields{field(plan.command.arguments),
                 optional_field(plan.command.directory),
                 field(plan.times.ask),
                 field(plan.times.force),
                 field(plan.grace.value_or(-1us)),
                 numbers_field(plan.inheritance.descriptors),
                 numbers_field(plan.inheritance.blocked_signals),
                 field(plan.output),
                 field(plan.errors)};
  for (const auto& [name, value] : plan.command.environment)
    fields.insert(fields.end(), {name, optional_field(value)});
  return fields;
}

GuardPlan decode_guard_plan(MessageReader& fields) {
  GuardPlan plan;
  plan.command.arguments = fields.list();
  plan.command.directory = read_optional(fields);
  plan.times = {fields.instant(), fields.instant()};
  if (const Duration grace = fields.duration(); grace >= 0s) plan.grace = grace;
  plan.inheritance = {read_numbers(fields), read_numbers(fields)};
  plan.output = static_cast<int>(fields.number());
  plan.errors = static_cast<int>(fields.number());
  for (std::string name; !(name = fields.text()).empty();)
    plan.command.environment[name] = read_optional(fields);
  return plan;
}

Message encode_exit(const GuardedExit& ended) {
  const Exit& exit = ended.exit;
  const StartFailure failure = exit.start_failure.value_or(StartFailure{});
  return {guard_report::ended,
          field(exit.code),
          field(exit.at),
          flag_field(ended.by_signal),
          flag_field(exit.stopped_by_times),
          flag_field(exit.was_out_of_reach),
          field(exit.leftovers),
          field(exit.still_running),
          flag_field(failure.in_entering_directory),
          field(failure.reason.value())};
}

GuardedExit decode_exit(MessageReader& fields) {
  GuardedExit ended;
  Exit& exit = ended.exit;
  exit.code = static_cast<int>(fields.number());
  exit.at = fields.instant();
  ended.by_signal = fields.number() != 0;
  exit.stopped_by_times = fields.number() != 0;
  exit.was_out_of_reach = fields.number() != 0;
  exit.leftovers = fields.list();
  exit.still_running = fields.list();
  const StartFailure failure{fields.number() != 0,
                             {static_cast<int>(fields.number()), std::generic_category()}};
  if (failure.reason) exit.start_failure = failure;
  return ended;
}

}  // namespace holdfast
