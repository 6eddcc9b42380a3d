#include <fmt/core.h>

#include "cli/listing_progress.h"
#include "cli/operands.h"
#include "cli/status_views.h"
#include "cli/store.h"
#include "cli/text_table.h"
#include "lock/nearest_name.h"
#include "once/key_lock.h"
#include "options/settings.h"
#include "os/streams.h"
#include "run/exit_code.h"

namespace holdfast {
namespace {

std::string status_tables(const std::vector<LockStatus>& statuses, const std::optional<KeyState>& key) {
  const bool colour = stdout_wants_colour();
  std::string text;
  for (const LockStatus& status : statuses)
    text += (text.empty() ? "" : "\n") + status_table(status, colour, key);
  return text;
}

Survey survey_with_progress(LockStore& store, TerminalLog& log) {
  return list_with_progress(log, "locks", store.label(),
                            [&](const auto& on_progress) { return store.survey(on_progress); });
}

/// The lock is worth showing even if the result cannot be read.
std::optional<KeyState> state_as_run_once_key(const LockStore& store, const std::string& name) {
  try {
    return read_key_state(store, key_of_once_lock(name).value_or(name));
  } catch (const Error& error) {
    // A caller of the classic lock alone may have no right to records at all.
    store.runtime().log.write(store.uses_records() ? Log::Level::warning : Log::Level::debug,
                              fmt::format("Could not see whether it is a run-once key. {}", error.cause()));
    return std::nullopt;
  }
}

/// What `--held-over` and `--waiting-over` look for.
class AgeLimits {
public:
  explicit AgeLimits(const Options& options)
      : held_over_(options.duration("held-over")), waiting_over_(options.duration("waiting-over")) {}

  [[nodiscard]] bool are_given() const { return held_over_ || waiting_over_; }

  [[nodiscard]] bool are_reached_by(const LockStatus& status) const {
    const auto has_older = [&](const std::vector<Party>& parties, std::optional<Duration> limit) {
      return limit && std::ranges::any_of(parties, [&](const Party& party) {
               return status.now - party.since.value_or(status.now) >= *limit;
             });
    };
    return has_older(status.holders, held_over_) || has_older(status.waiters, waiting_over_);
  }

private:
  std::optional<Duration> held_over_;
  std::optional<Duration> waiting_over_;
};

}  // namespace

int status_command(const Invocation& invocation) {
  const auto name = name_in_operands(invocation);
  const bool as_json = invocation.options.is_on("json");
  const AgeLimits age_limits(invocation.options);
  LockStore store = open_store(invocation);
  Survey survey = name ? Survey{{store.inspect(*name)}} : survey_with_progress(store, invocation.log);

  const auto key = name ? state_as_run_once_key(store, *name) : std::nullopt;
  if (key && survey.locks.front().never_used)
    survey.locks = {inspect_once_lock(store, key_of_once_lock(*name).value_or(*name))};
  const bool never_used = name && survey.locks.front().never_used;
  if (never_used && age_limits.are_given()) {
    throw Error(Fault::usage, describe_unused_name(store, *name),
                "A monitor of that name would never find anything. Check the name and the store.");
  }
  if (age_limits.are_given())
    std::erase_if(survey.locks, [&](const LockStatus& lock) { return !age_limits.are_reached_by(lock); });

  std::string text;
  if (never_used && as_json) warn_of_unused_name(store, *name);
  if (as_json) {
    text =
        name && !age_limits.are_given() ? status_json(survey.locks.front(), key) : status_json(survey.locks);
  } else if (age_limits.are_given() && survey.locks.empty()) {
    // Under cron, anything on stdout would be mailed.
    invocation.log.info(fmt::format("No lock on {} has been held or waited for that long.", store.label()));
  } else if (never_used) {
    text = invocation.log.safe_text(describe_unused_name(store, *name) + "\n");
  } else {
    invocation.log.info(fmt::format("On {}:", store.label()));
    text = survey.locks.empty() && survey.unreadable.empty() ? "No lock is in use.\n"
                                                             : status_tables(survey.locks, key);
  }
  print(Stream::output, text);
  if (survey.lacks_classic_locks) {
    invocation.log.info(
        "This server cannot list the locks of dblock or of protocol=classic. `holdfast status NAME` shows "
        "one.");
  }
  for (const Error& error : survey.unreadable) invocation.log.error(error.what());
  if (age_limits.are_given() && !survey.locks.empty()) return exit_code::has_matches;
  return survey.unreadable.empty() ? 0 : exit_code::unusable;
}

}  // namespace holdfast
