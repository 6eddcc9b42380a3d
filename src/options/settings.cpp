#include "options/settings.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "github/own_identity.h"
#include "lock/refusals.h"
#include "options/order_settings.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// GitHub's limit for a job on its own runners, so that no job outlasts a lock that was left held for it.
constexpr Duration default_expires = 6h;

Term read_term(const Options& options, HoldKind kind) {
  Term term = read_fixed_end(options);
  term.lease = options.duration("lease");
  if (kind == HoldKind::left_held) {
    if (term.lease) {
      throw Error(
          Fault::usage,
          fmt::format("acquire leaves nothing running that could renew a {}.", options.spell("lease")),
          fmt::format("Use {} for a fixed end.", options.spell("expires")));
    }
    if (!term.until) term.expires = term.expires.value_or(default_expires);
  }
  refuse_bad_term(term);
  return term;
}

Slots read_slots(const Options& options) {
  const auto count = options.integer("slots", 1, limits::slots);
  const auto pool = options.text("pool");
  if (!pool) return {static_cast<std::size_t>(count.value_or(1))};

  const auto entries = read_pool_entries(*pool, options.spell("pool"));
  if (count && static_cast<std::size_t>(*count) != entries.size()) {
    throw Error(
        Fault::usage,
        fmt::format("{} is {}, but the pool has {} entries.", options.spell("slots"), *count, entries.size()),
        "Leave out slots: a pool has one for each entry.");
  }
  return {entries.size(), entries};
}

bool is_words_with_commas(const std::string& name) {
  const auto is_one_word = [](const std::string& part) { return part.find_first_of(" \t") == part.npos; };
  return name.find(',') != name.npos && std::ranges::all_of(split_list(name, ","), is_one_word);
}

}  // namespace

std::vector<std::string> read_pool_entries(std::string_view list, const std::string& what) {
  const auto entries = split_list(list, ",\r\n");
  if (entries.empty() || trim(list).starts_with('[') || trim(list).starts_with("- ")) {
    throw Error(
        Fault::usage, fmt::format("{} is {}, which is not a plain list.", what, quote(list)),
        "Separate the entries with commas or lines, without brackets or dashes: staging-1, staging-2.");
  }
  // A last comma is harmless, but a gap between two is most likely a variable that is not set.
  const auto parts = split(list, ",");
  if (std::any_of(parts.begin(), parts.end() - 1,
                  [](const std::string& part) { return trim(part).empty(); })) {
    throw Error(Fault::usage, fmt::format("{} has an empty entry: {}.", what, quote(list)),
                "Check the variable that gives it, or take out the extra comma.");
  }
  return entries;
}

void refuse_lists_as_names(const std::vector<std::string>& names, const Options& options) {
  for (const std::string& name : split_list(join(names, "\n"), "\r\n")) {
    if (!is_words_with_commas(name) && !name.starts_with("- ")) continue;
    throw Error(
        Fault::usage, fmt::format("The name {} reads as a list, but would be one lock.", quote(name)),
        fmt::format("For several locks, write one name {}, without commas or dashes. For one, join the "
                    "words with another character.",
                    options.style().one_of_several));
  }
}

std::optional<std::string> name_of_advisory_key(const Options& options) {
  const auto key = options.integer("advisory-key", INT64_MIN, INT64_MAX);
  if (!key) return std::nullopt;
  return name_of_advisory_key(*key);
}

std::optional<Duration> read_timeout(const Options& options) {
  options.refuse_together("timeout", "wait");
  auto timeout =
      options.has("wait") ? options.duration("wait", BareNumber::seconds) : options.duration("timeout");
  // As in flock, -n wins over -w.
  if (options.is_on("nonblock")) timeout = 0s;
  return timeout;
}

Term read_fixed_end(const Options& options) {
  options.refuse_together("expires", "until");
  if (const auto text = options.text("expires"); text && split(*text, "-/").size() > 2) {
    throw Error(Fault::usage,
                fmt::format("{} is {}, which is not a duration.", options.spell("expires"), quote(*text)),
                fmt::format("For a date, write {} 2027-01-04.", options.spell("until")));
  }
  const Term term{.expires = options.duration("expires"), .until = options.date_and_time("until")};
  refuse_bad_term(term);
  if (!term.until) return term;
  const WallTime now = real_clock().wall();
  if (*term.until - now >= shortest_term && *term.until - now <= longest_duration) return term;
  throw Error(
      Fault::usage,
      fmt::format("{} is {}, which {}. It is now {}.", options.spell("until"), format_rfc3339(*term.until),
                  *term.until - now < shortest_term ? "has passed" : "is more than 100 years ahead",
                  format_rfc3339(now)),
      "Check the date. One without a time stands for the start of that day.");
}

std::vector<std::string> read_names(const std::vector<std::string>& given) {
  if (std::ranges::any_of(given, [](const std::string& name) { return trim(name).empty(); })) {
    throw Error(Fault::usage, "A lock's name is empty.", "Check the variable that gives it.");
  }
  std::vector<std::string> names = split_list(join(given, "\n"), "\r\n");
  refuse_bad_names(names);
  return names;
}

LockSettings read_lock_settings(const Options& options, const std::vector<std::string>& names,
                                HoldKind kind) {
  LockSettings settings;
  settings.names = read_names(names);
  settings.term = read_term(options, kind);
  settings.timeout = read_timeout(options);
  if (kind == HoldKind::job_long && !settings.term.lease) {
    // A live job keeps its lock, so a fixed end alone is only how long it stands after the runner has died.
    const auto until = settings.term.until;
    settings.term = {.lease = settings.term.expires, .until = until, .is_kept_past_until = until.has_value()};
    if (settings.names.size() == 1) settings.runs_out_after = settings.term.lease;
  }

  options.refuse_together("shared", "exclusive");
  LockRequest& request = settings.request;
  request.identity = own_identity(options.text("context").value_or(""));
  request.is_named_by_context = options.has("context");
  request.slots = read_slots(options);
  request.count = static_cast<std::size_t>(options.integer("count", 1, limits::slots).value_or(1));
  request.shared = options.is_on("shared");
  request.watched = kind != HoldKind::left_held;
  request.longest_poll = options.duration("timeout-poll");
  request.advisory_key = options.integer("advisory-key", INT64_MIN, INT64_MAX);
  request.job = own_job_token();
  request.priority = read_priority(options);
  request.sequence = read_sequence(options);
  if (settings.term.until) request.longest_term = longest_term_with_until;
  if (kind == HoldKind::left_held) {
    request.owner = read_owner(options);
    request.attempt = read_job_attempt(options, request);
    request.knows_its_leg = options.has("job-index");
  }
  refuse_bad_request(settings.names, request);
  return settings;
}

std::optional<Duration> read_grace(const Options& options) { return options.duration("grace"); }

std::string read_reason(const Options& options) {
  const std::string reason = options.text("reason").value_or("");
  if (reason.size() <= limits::reason_bytes) return force_utf8(reason);
  throw Error(Fault::usage,
              fmt::format("{} has {} bytes, and the limit is {}. Nothing was changed.",
                          options.spell("reason"), reason.size(), limits::reason_bytes),
              "Shorten it, or give a link to the rest.");
}

std::optional<std::string> given_store_url(const Options& options) {
  options.refuse_together("store", "bucket");
  if (auto store = options.text("store")) return store;
  if (const auto bucket = options.text("bucket")) return bucket_url(*bucket);
  return environment("HOLDFAST_STORE");
}

StoreSettings read_store_settings(const Options& options) {
  return {options.text("aws-region"), options.text("role-to-assume"),
          Secret(options.text("github-token").value_or(""))};
}

bool debugging_requested() {
  return environment("RUNNER_DEBUG") == "1" ||
         to_lower(environment("ACTIONS_STEP_DEBUG").value_or("")) == "true";
}

}  // namespace holdfast
