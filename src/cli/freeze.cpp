// The commands `freeze` and `unfreeze`.
#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/operands.h"
#include "cli/store.h"
#include "github/own_identity.h"
#include "lock/descriptions.h"
#include "lock/nearest_name.h"
#include "net/url.h"
#include "options/settings.h"
#include "run/each_outcome.h"

namespace holdfast {
namespace {

void report_frozen(const LockStore& store, const Frozen& frozen) {
  Log& log = store.runtime().log;
  const LockStatus& status = frozen.status;
  const std::string name = quote(redact_if_url(status.name));
  if (frozen.earlier && !frozen.is_new) {
    log.warning(
        fmt::format("{} is {}.\n  That ends later, so it stands. To shorten a freeze, unfreeze first.", name,
                    describe(*frozen.earlier, status.now)));
  } else if (status.freeze) {
    log.info(fmt::format("{} on {} is {}.", name, store.label(), describe(*status.freeze, status.now)));
  }
  if (frozen.earlier && frozen.is_new) {
    log.info(fmt::format(
        "Before, it was {}.\n  This freeze takes the place of that one, so `unfreeze` lifts both.",
        describe(*frozen.earlier, status.now)));
  }
  for (const Party& holder : status.holders)
    log.info(
        fmt::format("{} still holds {}. If its work has started, that goes on.", describe(holder), name));
  if (frozen.never_used) {
    log.warning(fmt::format(
        "Nobody has used {} here before. If that is a slip, the lock that you meant is not frozen.\n  {}",
        name, where_and_nearest_name(store, status.name)));
  }
}

void report_unfrozen(const LockStore& store, const Unfrozen& unfrozen) {
  Log& log = store.runtime().log;
  const LockStatus& status = unfrozen.status;
  const std::string name = quote(redact_if_url(status.name));
  if (status.never_used) {
    throw Error(Fault::usage,
                fmt::format("Never used here: {}, so nothing was unfrozen.\n  {}", name,
                            where_and_nearest_name(store, status.name)),
                "Check the name, and that this is the store of the lock's callers.");
  }
  if (status.freeze) {
    throw Error(Fault::busy,
                fmt::format("In the meantime, {} has been {}.", name, describe(*status.freeze, status.now)),
                "That freeze stands. To lift it too, unfreeze again.");
  }
  if (!unfrozen.lifted)
    return log.warning(fmt::format("{} on {} is not frozen, so nothing was changed.", name, store.label()));
  log.info(fmt::format("Unfroze {} on {}, with {} waiting. It was {}.", name, store.label(),
                       status.waiters.size(), describe(*unfrozen.lifted, status.now)));
}

}  // namespace

int freeze_command(const Invocation& invocation) {
  const auto names = names_in_operands(invocation);
  const Term end = read_fixed_end(invocation.options);
  FreezeOrder order{
      .by = own_identity(""), .reason = read_reason(invocation.options), .expires = end.expires};
  // A moment on the calendar is the same for everyone, and the store's clock says when it has come.
  if (end.until) order.until = as_store_time(*end.until);
  if (order.reason.empty()) {
    throw Error(Fault::usage, "A freeze needs a --reason, which everyone whom it stops is told.",
                "Write: holdfast freeze NAME --reason TEXT, with --until WHEN if it is to end by itself.");
  }
  LockStore store = open_store(invocation);
  const int code = report_each(invocation.log, "freeze", names, store.freeze(names, order),
                               [&](std::size_t /*index*/, const Frozen& frozen) {
                                 report_frozen(store, frozen);
                                 return 0;
                               });
  if (store.uses_classic_lock()) {
    invocation.log.info(
        "Callers that take only the classic lock, such as the tools that Holdfast replaces, cannot see a "
        "freeze.");
  }
  return code;
}

int unfreeze_command(const Invocation& invocation) {
  const auto names = names_in_operands(invocation);
  const std::string reason = read_reason(invocation.options);
  LockStore store = open_store(invocation);
  return report_each(invocation.log, "unfreeze", names, store.unfreeze(names, own_identity(""), reason),
                     [&](std::size_t /*index*/, const Unfrozen& unfrozen) {
                       report_unfrozen(store, unfrozen);
                       return 0;
                     });
}

}  // namespace holdfast
