#include <fmt/core.h>

#include "base/duration.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/listing_progress.h"
#include "cli/store.h"
#include "github/own_identity.h"
#include "once/old_results.h"
#include "once/pruning.h"
#include "once/result_store.h"
#include "os/interrupts.h"
#include "os/streams.h"
#include "run/exit_code.h"

namespace holdfast {
namespace {

/// Such as "3M". Elsewhere a duration may have any letter case, but here that would delete nearly everything.
bool may_mean_months(std::string_view age) {
  if (!age.ends_with('M')) return false;
  age.remove_suffix(1);
  return trim(age).find_first_not_of("0123456789.") == std::string_view::npos;
}

Duration age_to_prune(const Invocation& invocation) {
  const char* example = "For example: holdfast prune --older-than 30d --dry-run";
  if (!invocation.operands.empty()) {
    throw Error(Fault::usage, "prune takes no key or name, since it goes through the whole store.",
                fmt::format("{}. To run one key's work again, use `holdfast once --again`.", example));
  }
  if (const auto text = invocation.options.text("older-than"); text && may_mean_months(*text)) {
    throw Error(Fault::usage,
                fmt::format("--older-than is {}, which could be months or minutes.", quote(*text)),
                "For months, write days, such as 90d. For minutes, write a small m.");
  }
  if (const auto age = invocation.options.duration("older-than")) return *age;
  throw Error(Fault::usage, "prune needs --older-than, since work whose result is deleted will run again.",
              example);
}

/// Says what became of each result as soon as that is known, so that a prune that fails has told what it did.
class PruneReport {
public:
  explicit PruneReport(TerminalLog& log) : log_(log) {}

  void add(const std::string& key, const Pruning& outcome) {
    if (const auto* gone = std::get_if<AttemptState>(&outcome)) {
      ++pruned_;
      print(Stream::output,
            fmt::format("{}\t{}\t{}\t{}\n", log_.safe_text(printable(key)), name_of(gone->state),
                        format_rfc3339(gone->finished.value_or(StoreTime())), gone->file_bytes.value_or(0)));
    } else if (const auto* spared = std::get_if<Spared>(&outcome)) {
      log_.info(fmt::format("Left {}: {}.", quote(key),
                            *spared == Spared::in_use       ? "its lock is in use"
                            : *spared == Spared::unfinished ? "its last attempt never finished"
                                                            : "it has just changed"));
    } else {
      add(std::get<Error>(outcome));
    }
  }

  void add(const Error& error) {
    log_.error(error.what());
    exit_code_ = error.fault() == Fault::denied ? exit_code::denied : exit_code::unusable;
  }

  [[nodiscard]] std::size_t pruned() const { return pruned_; }
  [[nodiscard]] int exit_code() const { return exit_code_; }

private:
  TerminalLog& log_;
  std::size_t pruned_ = 0;
  int exit_code_ = 0;
};

}  // namespace

int prune_command(const Invocation& invocation) {
  PruneOrder order{.age = age_to_prune(invocation),
                   .is_dry_run = invocation.options.is_on("dry-run"),
                   .by = own_identity("holdfast prune")};
  LockStore store = open_store_for_once(store_url_of(invocation), invocation.options, invocation.runtime);
  const OldResults old = list_with_progress(
      invocation.log, "results", store.label(),
      [&](const auto& on_progress) { return find_old_results(store, order.age, on_progress); });
  PruneReport report(invocation.log);
  for (const Error& error : old.unreadable) report.add(error);

  // A prune that is told to stop first finishes the keys that it has begun, so that it leaves none locked.
  Interrupts interrupts;
  order.cancel = {&interrupts};
  prune_results(store, old.keys, order,
                [&](const std::string& key, const Pruning& outcome) { report.add(key, outcome); });
  invocation.log.info(fmt::format(
      "{} {} result{} older than {} from {}.", order.is_dry_run ? "Would delete" : "Deleted", report.pruned(),
      report.pruned() == 1 ? "" : "s", format_duration(order.age), store.label()));
  return interrupts.is_set() ? interrupts.take_exit_code() : report.exit_code();
}

}  // namespace holdfast
