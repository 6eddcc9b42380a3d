#include "action/inputs.h"

#include "github/step_io.h"
#include "options/settings.h"
#include "options/table.h"

namespace holdfast {

Options read_inputs(unsigned action) {
  Options options(input_style);
  for (const std::string_view name : input_names(action))
    options.set(std::string(name), step_input(name).value_or(""));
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
  throw Error(Fault::usage, "No store was given, and a lock on this runner's own disk would protect nothing.",
              "Set `store` (such as s3://my-bucket) or `bucket` on this step, or HOLDFAST_STORE in `env`.");
}

}  // namespace holdfast
