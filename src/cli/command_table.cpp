#include "cli/command_table.h"

#include "frontend/option_table.h"

namespace holdfast {
namespace {

constexpr CommandEntry all_commands[] = {
    {"run", taken_by::run, run_command, true, "[options] [NAME...] -- COMMAND [ARG...]",
     "Hold the lock while COMMAND runs. NAME defaults to COMMAND.",
     "holdfast run deploy -- ./deploy.sh production\n"
     "holdfast run --store s3://ci-locks -w 600 migrate -- rake db:migrate\n"
     "holdfast run -n backup -c 'tar cz data | upload'"},
    {"acquire", taken_by::acquire, acquire_command, false, "[options] NAME...",
     "Take the lock, print its key and leave it held.",
     "key=$(holdfast acquire --expires 2h --context 'release freeze' deploy)"},
    {"release", taken_by::release, release_command, false, "[options] KEY",
     "Release a lock that acquire took.", "holdfast release \"$key\""},
};

}  // namespace

std::span<const CommandEntry> command_table() { return all_commands; }

}  // namespace holdfast
