#include <fmt/core.h>

#include "base/duration.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/operands.h"
#include "cli/store.h"
#include "github/own_identity.h"
#include "lock/descriptions.h"
#include "lock/nearest_name.h"
#include "net/url.h"
#include "options/settings.h"

namespace holdfast {
namespace {

int forget_group(const Invocation& invocation, const std::string& name, const std::string& group) {
  invocation.options.refuse_together("group", "now");
  invocation.options.refuse_together("group", "reason");
  LockStore store = open_store(invocation);
  const LockStatus before = store.forget_group(name, group);
  std::vector<std::string> groups;
  for (const GroupMark& mark : before.groups) {
    groups.push_back(mark.highest.group);
    if (mark.highest.group != group) continue;
    invocation.log.info(fmt::format("{} has forgotten {}. The next caller of that group may have any number.",
                                    quote(name), describe(mark.highest)));
    return 0;
  }
  const auto nearest = nearest_text(group, groups);
  throw Error(
      Fault::usage,
      fmt::format("{} on {} has no group {}, so nothing was changed.", quote(redact_if_url(name)),
                  store.label(), quote(group)),
      nearest ? fmt::format("The nearest is {}. `holdfast status NAME` lists them.", quote(*nearest))
              : "It has no groups at all. Check the name, and that this is the store of the lock's callers.");
}

}  // namespace

int unlock_command(const Invocation& invocation) {
  const Options& options = invocation.options;
  const auto name = name_in_operands(invocation);
  constexpr const char* advice_for_key = "That is a key, and not a name. Pass it to `holdfast release`.";
  if (name && parse_key(*name) && !options.is_on("force"))
    throw Error(Fault::usage, "unlock takes a lock's name.", advice_for_key);
  if (const auto group = options.text("group"); name && group) {
    if (options.is_on("force")) return forget_group(invocation, *name, *group);
    throw Error(Fault::usage, "Forgetting a group lets older work run after newer work, so it needs --force.",
                "Write: holdfast unlock NAME --force --group GROUP");
  }
  if (!name || !options.is_on("force")) {
    throw Error(
        Fault::usage,
        name ? "unlock stops whoever holds the lock, so it needs --force." : "No lock name was given.",
        "See who that is with `holdfast status`, then write: holdfast unlock NAME --force --reason TEXT");
  }
  const Eviction eviction{describe(own_identity("")), read_reason(options)};

  LockStore store = open_store(invocation);
  const Unlocked unlocked = store.unlock(*name, eviction, options.is_on("now"));
  if (unlocked.never_used) {
    throw Error(Fault::usage,
                fmt::format("Never used here: {}, so nothing was unlocked.\n  {}",
                            quote(redact_if_url(*name)), where_and_nearest_name(store, *name)),
                parse_key(*name) ? advice_for_key
                                 : "Check the name, and that this is the store of the lock's callers.");
  }
  Log& log = invocation.log;
  for (const Party& holder : unlocked.freed) {
    log.info(fmt::format("Freed {}, which was held by {}.", quote(*name), describe(holder)));
  }
  for (const Party& holder : unlocked.told_to_stop) {
    log.info(
        fmt::format("Told {} to stop.\n  {} is free once it has. If it is dead, that is in {}, and "
                    "--now saves the wait.",
                    describe(holder), quote(*name),
                    format_duration(holder.expires.value_or(unlocked.now) - unlocked.now)));
  }
  if (unlocked.freed.empty() && unlocked.told_to_stop.empty()) {
    log.warning(fmt::format("Nobody holds {} on {}, so nothing was changed.", quote(*name), store.label()));
  }
  if (unlocked.freeze) {
    log.warning(fmt::format("{} is still {}.\n  To lift that: holdfast unfreeze {}", quote(*name),
                            describe(*unlocked.freeze, unlocked.now), as_shell_word(*name)));
  }
  return 0;
}

}  // namespace holdfast
