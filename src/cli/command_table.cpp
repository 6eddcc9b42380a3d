#include "cli/command_table.h"

namespace holdfast {
namespace {

constexpr CommandEntry all_commands[] = {
    {"run", taken_by::run, run_command, true, "[options] NAME... -- COMMAND [ARG...]",
     "Hold the lock while COMMAND runs. With --key, work under what acquire took.",
     "holdfast run deploy -- ./deploy.sh production\n"
     "holdfast run --store s3://ci-locks -w 600 migrate -- rake db:migrate\n"
     "holdfast run --group shop --sequence \"$build\" --priority 10 production -- ./deploy.sh\n"
     "holdfast run --count 2 phones -c './test-a-call.sh \"$HOLDFAST_SLOT\"'\n"
     "holdfast run --key \"$key\" -- ./test.sh\n"
     "holdfast run -n backup -c 'tar cz data | upload'"},
    {"acquire", taken_by::acquire, acquire_command, false, "[options] NAME...",
     "Take the lock, print its key and leave it held.",
     "key=$(holdfast acquire --expires 2h --context 'load test' staging)\n"
     "holdfast acquire staging --owner ana --until '2027-01-04 09:00'"},
    {"renew", taken_by::renew, renew_command, false,
     "[options] (KEY | NAME... --owner OWNER) (--expires DURATION | --until WHEN)",
     "Move the end of a lock that acquire took. The key stays valid.",
     "holdfast renew \"$key\" --expires 1h\n"
     "holdfast renew staging --owner ana --until 2027-01-08"},
    {"release", taken_by::release, release_command, false, "[options] (KEY | NAME... --owner OWNER)",
     "Release a lock that acquire took.",
     "holdfast release \"$key\"\n"
     "holdfast release staging --owner ana"},
    {"once", taken_by::once, once_command, true, "[options] KEY -- COMMAND [ARG...]",
     "Run COMMAND unless it has succeeded under KEY, and give everyone its output.",
     "holdfast once --for 23h --store s3://ci-locks nightly-report -- ./report.sh\n"
     "holdfast once --path dist \"build-$commit\" -- make dist\n"
     "holdfast once --again nightly-report -c './report.sh | tee report.txt'"},
    {"prune", taken_by::prune, prune_command, false, "[options] --older-than DURATION",
     "Delete the old results of once, and their files. Work in progress and locks stay.",
     "holdfast prune --store s3://ci-locks --older-than 30d --dry-run\n"
     "holdfast prune --older-than 30d"},
    {"status", taken_by::status, status_command, false, "[options] [NAME]",
     "Show who holds, who waits and why, for one lock or all that are in use.",
     "holdfast status --store s3://ci-locks\n"
     "holdfast status deploy --json | jq -r '.holders[].context'\n"
     "holdfast status --quiet --held-over 2h --waiting-over 30m",
     "`holds` means that a process stays with the lock. `reserved` means that acquire took it, and\n"
     "it stands until it is released or runs out. \"No job for 9h\" means that nothing has worked\n"
     "under its key for 9 hours. A lease is renewed while its holder lives, and a fixed end is not.\n"
     "An owner is a label that was given to acquire.\n"
     "To remove one holder or waiter: holdfast unlock NAME --force --id ID"},
    {"history", taken_by::history, history_command, false, "[options] NAME",
     "Show who has held a lock, when and for how long, and how each hold ended.",
     "holdfast history production\n"
     "holdfast history production --json | jq '.[] | select(.outcome == \"lost\")'",
     "It has the latest 20 holds, freezes, removed waiters and changes to the pool, or as many as fit\n"
     "in 4 KiB. WHEN is in UTC, and is when a hold or freeze began, or when a change was made.\n"
     "\"Released\" does not say that the work succeeded."},
    {"unlock", taken_by::unlock, unlock_command, false, "[options] NAME --force [--id ID]",
     "Evict a lock's holders, or remove one holder or waiter. Each is told who did it and why.",
     "holdfast unlock deploy --force --reason 'hung on a prompt'\n"
     "holdfast unlock deploy --force --id 7c1f09aa --reason 'wrong branch'\n"
     "holdfast unlock production --force --group shop",
     "Without --id, every holder is evicted and every waiter stays. With it, nobody else is touched.\n"
     "You are recorded as USER on HOST, so if the account is shared, put your name into --reason."},
    {"freeze", taken_by::freeze, freeze_command, false, "[options] NAME... --reason TEXT",
     "Let nobody take the lock until a set time, or until unfreeze. Present holders go on.",
     "holdfast freeze production --reason 'Holidays' --until 2027-01-04\n"
     "holdfast freeze production database --reason 'Incident 512'"},
    {"unfreeze", taken_by::unfreeze, unfreeze_command, false, "[options] NAME...",
     "Lift a freeze. Those who wait go on in their order.",
     "holdfast unfreeze production --reason 'Incident is over'"},
    {"pool", taken_by::pool, pool_command, false,
     "[options] (add NAME ENTRY... | remove NAME ENTRY... | drop NAME)",
     "Keep a pool in the store, and change it while it is in use. Its callers give only the name.",
     "holdfast pool add phones pixel-8 galaxy-s24 iphone-15\n"
     "holdfast pool remove phones galaxy-s24 --reason 'Cracked screen'\n"
     "holdfast pool drop phones"},
    {"check", taken_by::check, check_command, false, "[options]",
     "Find out whether a store is reachable, permitted and safe. No real lock is touched.",
     "holdfast check --store s3://ci-locks\n"
     "holdfast check --store 'dynamodb://locks?region=eu-west-1' --create"},
};

}  // namespace

std::span<const CommandEntry> command_table() { return all_commands; }

std::vector<Option> options_of(const CommandEntry& command) {
  std::vector<Option> options;
  for (const Option& option : option_table()) {
    if ((option.takers & command.taker) != 0) options.push_back(option);
  }
  return options;
}

}  // namespace holdfast
