#include "os/posix/guard_messages.h"

#include "base/text.h"
#include "os/command_fields.h"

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

}  // namespace

Message encode_guard_plan(const GuardPlan& plan) {
  return {command_field(plan.command),
          field(plan.times.ask),
          field(plan.times.force),
          field(plan.grace.value_or(-1us)),
          numbers_field(plan.inheritance.descriptors),
          numbers_field(plan.inheritance.blocked_signals),
          field(plan.output),
          field(plan.errors),
          field(plan.family)};
}

GuardPlan decode_guard_plan(MessageReader& fields) {
  GuardPlan plan{read_command(fields), {fields.instant(), fields.instant()}};
  if (const Duration grace = fields.duration(); grace >= 0s) plan.grace = grace;
  plan.inheritance = {read_numbers(fields), read_numbers(fields)};
  plan.output = static_cast<int>(fields.number());
  plan.errors = static_cast<int>(fields.number());
  plan.family = fields.list();
  return plan;
}

Message encode_exit(const GuardedExit& ended) {
  return {guard_report::ended, exit_field(ended.exit), field(ended.by_signal ? 1 : 0)};
}

GuardedExit decode_exit(MessageReader& fields) { return {read_exit(fields), fields.number() != 0}; }

}  // namespace holdfast
