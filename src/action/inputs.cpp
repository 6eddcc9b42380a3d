#include "action/inputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "action/lock_inputs.h"
#include "base/text.h"
#include "github/step_io.h"
#include "options/settings.h"
#include "options/slips.h"
#include "options/table.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// An input with a default in action.yml is always there, so it cannot count as given.
bool is_given(const std::string& input, const Options& inputs) {
  if (input == "context" || input == "timeout-seconds" || input == "github-token") return false;
  return input == "name" ? given_name(inputs).has_value() : inputs.has(input);
}

/// Whether the step would go on with a default for `input` in place of `value`, and so take a lock that
/// excludes nobody.
bool leads_to_another_lock(const std::string& input, const std::string& value, const Options& inputs) {
  if (input == "store" && value.find("://") == value.npos && to_lower(trim(value)) != "github") return false;
  if (input == "store" || input == "bucket") return !inputs.has("store") && !inputs.has("bucket");
  if (input == "name") return inputs.has("bucket") && !given_name(inputs);
  return (input == "advisory-key" || input == "aws-region" || input == "role-to-assume") &&
         !inputs.has(input);
}

// The runner passes an unknown input on like any other, but a workflow may have INPUT_ variables of its own.
// So only one that resembles an input is pointed out.
void point_out_slips(const Options& inputs, unsigned action, Log& log) {
  const std::string prefix = input_variable("");
  const auto known = input_names(action);
  for (const std::string& variable : variables_named_like(prefix)) {
    const std::string typed = to_lower(variable.substr(prefix.size()));
    const auto value = environment(variable);
    if (std::ranges::count(known, typed) > 0 || !value) continue;
    const auto meant = option_meant(typed, action);
    if (!meant || (!meant->is_misspelt && is_given(meant->name, inputs))) continue;
    const std::string cause = fmt::format("This Action has no input {}.", quote(typed));
    const std::string fix = fmt::format("Did you mean `{}`? {}", meant->name, meant->help);
    if (meant->is_misspelt && leads_to_another_lock(meant->name, *value, inputs))
      throw Error(Fault::usage, cause, fix);
    log.warning(fmt::format("{} It is ignored.\n  {}", cause, fix));
  }
}

}  // namespace

Options read_inputs(unsigned action, Log& log) {
  Options options(input_style);
  for (const std::string_view name : input_names(action))
    options.set(std::string(name), step_input(name).value_or(""));
  point_out_slips(options, action, log);
  return options;
}

std::vector<std::string_view> input_names(unsigned action) {
  std::vector<std::string_view> names;
  for (const Option& option : option_table()) {
    if ((option.takers & action) != 0) names.push_back(option.name);
  }
  return names;
}

LockStore open_store(const Options& inputs, const Runtime& runtime) {
  if (const auto url = given_store_url(inputs))
    return {open_store_parts(*url, read_store_settings(inputs), runtime), runtime};
  throw Error(
      Fault::usage, "No store was given, and a lock on this runner's own disk would protect nothing.",
      "Set `store` (such as s3://my-bucket) or `bucket` on this step, or HOLDFAST_STORE in `env`. With no "
      "cloud account, write `store: github`, and give the job `permissions: contents: write`.");
}

StoreSecrets secrets_of_steps_store() {
  const std::string given = step_input("store").value_or("");
  return find_store_secrets(trim(given).empty() ? environment("HOLDFAST_STORE").value_or("") : given);
}

}  // namespace holdfast
