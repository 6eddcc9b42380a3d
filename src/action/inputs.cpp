#include "action/inputs.h"

#include "frontend/option_table.h"
#include "github/step_io.h"

namespace holdfast {

Options read_inputs(unsigned action) {
  Options options(Options::Source::inputs);
  for (const Option& option : option_table()) {
    if ((option.takers & action) != 0)
      options.set(std::string(option.name), step_input(option.name).value_or(""));
  }
  return options;
}

}  // namespace holdfast
