#include <string>
#include <vector>

#include "action/job_watch.h"
#include "action/keeper.h"
#include "action/step.h"
#include "cli/command_line.h"
#include "cli/dynalock.h"
#include "os/self.h"
#include "os/supervised.h"
#include "stores/sql/login.h"

namespace holdfast {
namespace {

int choose_job(const std::vector<std::string>& words) {
  if (auto assignment = take_assignment(words)) {
    if (assignment->role == command_guard_role) return guard_command(std::move(*assignment));
    if (assignment->role == job_guard_role) return guard_job(std::move(*assignment));
    if (assignment->role == keeper_role) return keep_step(std::move(*assignment));
  }
  const std::vector<std::string> arguments(words.begin() + 1, words.end());
  if (is_called_dynalock(words.front())) return run_dynalock(arguments);
  if (arguments.size() == 3 && arguments[0] == "action") return run_step(arguments[1], arguments[2]);
  return run_command_line(arguments);
}

}  // namespace
}  // namespace holdfast

int main(int argc, char** argv) {
  holdfast::prepare_process();
  const int exit_code = holdfast::choose_job({argv, argv + argc});
  holdfast::finish_printing();
  if (holdfast::is_a_login_left_behind()) holdfast::exit_at_once(exit_code);
  holdfast::end_by_ctrl_c_if_so(exit_code);
  return exit_code;
}
