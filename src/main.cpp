#include <string>
#include <vector>

#include "action/step.h"
#include "cli/command_line.h"
#include "cli/dynalock.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (holdfast::is_called_dynalock(argv[0])) return holdfast::run_dynalock(arguments);
  if (arguments.size() == 3 && arguments[0] == "action")
    return holdfast::run_step(arguments[1], arguments[2]);
  return holdfast::run_command_line(arguments);
}
