#include "os/windows/guard_messages.h"

#include "os/command_fields.h"

namespace holdfast {
namespace {

std::string handle_field(std::optional<WaitHandle> handle) {
  return field(static_cast<std::int64_t>(handle.value_or(WaitHandle{})));
}

std::optional<WaitHandle> read_handle(MessageReader& fields) {
  const WaitHandle handle{fields.number()};
  return handle == WaitHandle{} ? std::nullopt : std::optional(handle);
}

}  // namespace

Message encode_guard_plan(const GuardPlan& plan) {
  return {command_field(plan.command),        field(plan.times.ask),     field(plan.times.force),
          field(plan.grace.value_or(-1us)),   handle_field(plan.output), handle_field(plan.errors),
          field(plan.shares_console ? 1 : 0), field(plan.code_page)};
}

GuardPlan decode_guard_plan(MessageReader& fields) {
  GuardPlan plan{read_command(fields), {fields.instant(), fields.instant()}};
  if (const Duration grace = fields.duration(); grace >= 0s) plan.grace = grace;
  plan.output = read_handle(fields);
  plan.errors = read_handle(fields);
  plan.shares_console = fields.number() != 0;
  plan.code_page = static_cast<unsigned>(fields.number());
  return plan;
}

}  // namespace holdfast
