#include "action/inputs.h"

#include "github/step_io.h"
#include "options/table.h"

namespace holdfast {

Options read_inputs(unsigned action) {
  Options options(Options::Source::inputs);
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

}  // namespace holdfast
