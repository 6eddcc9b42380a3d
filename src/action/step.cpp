#include "action/step.h"

#include <fmt/core.h>

#include <array>

#include "action/stages.h"
#include "base/text.h"
#include "github/actions_log.h"
#include "options/settings.h"
#include "os/detach.h"
#include "os/system.h"
#include "run/exit_code.h"

namespace holdfast {
namespace {

struct Stage {
  std::string_view action;
  std::string_view name;
  int (*run)(const Runtime&);
};

// clang-format off
constexpr std::array all_stages{
  Stage{"lock", "pre", lock_pre},
  Stage{"lock", "main", lock_main},
  Stage{"lock", "post", lock_post},
  Stage{"acquire", "main", acquire_main},
  Stage{"acquire", "post", lock_post},
  Stage{"release", "main", release_main},
  Stage{"run-once", "main", once_main},
  Stage{"run-once", "post", once_post},
};
// clang-format on

const Stage& find_stage(std::string_view action, std::string_view name) {
  for (const Stage& stage : all_stages) {
    if (stage.action == action && stage.name == name) return stage;
  }
  throw Error(Fault::usage, fmt::format("There is no stage {} of an Action {}.", quote(name), quote(action)),
              "`holdfast action` is for the Actions' launcher. See `holdfast --help` for the commands.");
}

}  // namespace

int run_step(std::string_view action, std::string_view stage) {
  survive_broken_pipes();
  ActionsLog log(debugging_requested());
  return exit_code_of(log, [&] { return find_stage(action, stage).run(real_runtime(log)); });
}

}  // namespace holdfast
