#include "lock/refusals.h"

#include <fmt/core.h>

#include <set>

#include "base/duration.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "lock/descriptions.h"

namespace holdfast {
namespace {

[[noreturn]] void refuse(const std::string& cause, const std::string& fix) {
  throw Error(Fault::usage, cause, fix);
}

void refuse_unless_utf8(const char* what, const std::string& text) {
  if (!is_utf8(text)) refuse(fmt::format("The {} {} is not UTF-8.", what, quote(text)), "Save it as UTF-8.");
}

void refuse_bad_name(const std::string& name) {
  if (name.size() > limits::name_bytes) {
    refuse(fmt::format("The name {} has {} bytes, and the limit is {}.", quote(name), name.size(),
                       limits::name_bytes),
           "Use a shorter name.");
  }
  refuse_unless_utf8("name", name);
  // Keys are passed around one a line, and through the environment.
  if (name.empty() || trim(name) != name ||
      name.find_first_of(std::string("\r\n\0", 3)) != std::string::npos) {
    refuse(
        fmt::format("The name {} is empty, or has a line break, a NUL or blanks at its ends.", quote(name)),
        "Use one line of text.");
  }
}

void refuse_short(const char* option, std::optional<Duration> duration) {
  if (!duration || *duration >= shortest_term) return;
  refuse(fmt::format("`{}` is {}, and the shortest is 1s.", option, format_duration(*duration)),
         "Use a longer one, such as 60s.");
}

void refuse_bad_label(const char* option, const std::string& text, std::size_t most_bytes) {
  if (text.size() > most_bytes) {
    refuse(fmt::format("The {} has {} bytes, and the limit is {}.", option, text.size(), most_bytes),
           fmt::format("Use a shorter {}.", option));
  }
  refuse_unless_utf8(option, text);
}

void refuse_bad_sequence(const std::vector<std::string>& names, const LockRequest& request) {
  if (!request.sequence) return;
  refuse_bad_label("group", request.sequence->group, limits::group_bytes);
  if (request.admits_others() || !request.slots.pool.empty()) {
    refuse(
        "A sequence cannot be used with shared, slots or a pool: older work could run beside newer work, "
        "and finish last.",
        "Leave out the sequence, or take a lock that has one holder at a time.");
  }
  if (distinct(names).size() > 1) {
    refuse(fmt::format("A sequence takes one name, and {} were given.", names.size()),
           "Take the name that orders the work with the sequence, and the others in a step or command of "
           "their own.");
  }
}

bool is_url_with_password(const std::string& text) {
  const auto slashes = text.find("://");
  if (slashes == std::string::npos) return false;
  const auto at = text.rfind('@');
  return (at != std::string::npos && text.find(':', slashes + 1) < at) ||
         to_lower(text).find("password=") != std::string::npos;
}

void refuse_bad_entries(const std::vector<std::string>& entries) {
  std::set<std::string> seen;
  for (const auto& entry : entries) {
    refuse_unless_utf8("pool entry", entry);
    if (!seen.insert(entry).second)
      refuse(fmt::format("The pool's entries have {} twice.", quote(entry)), "List each entry once.");
  }
}

}  // namespace

void refuse_bad_pool_order(const PoolOrder& order) {
  if (order.entries.size() > limits::slots) {
    refuse(fmt::format("{} entries were given, and the limit is {}.", order.entries.size(), limits::slots),
           "Split the pool.");
  }
  for (const std::string& entry : order.entries) {
    if (is_url_with_password(entry)) {
      refuse(
          fmt::format("The entry \"{}\" has a password, and anyone who may read the store can see a pool.",
                      describe_entries({entry})),
          "Nothing was changed. Give each entry a plain name, and let the job look up its secret by that.");
    }
    refuse_bad_label("pool entry", entry, limits::stored_entry_bytes);
  }
  refuse_bad_entries(order.entries);
}

void refuse_bad_owner(const std::string& owner) { refuse_bad_label("owner", owner, limits::owner_bytes); }

void refuse_bad_names(const std::vector<std::string>& names) {
  if (names.empty()) refuse("No lock name was given.", "Name the lock, for example deploy.");
  if (names.size() > limits::names) {
    refuse(fmt::format("{} names were given, and the limit is {} at once.", names.size(), limits::names),
           "Use fewer names, or one that stands for the whole group.");
  }
  for (const auto& name : names) refuse_bad_name(name);
}

void refuse_bad_request(const std::vector<std::string>& names, const LockRequest& request) {
  refuse_bad_owner(request.owner);
  refuse_bad_sequence(names, request);
  const Slots& slots = request.slots;
  if (request.identity.context.size() > limits::context_bytes) {
    refuse(fmt::format("The context has {} bytes, and the limit is {} (4 KiB).",
                       request.identity.context.size(), limits::context_bytes),
           "Use a shorter context.");
  }
  if (slots.count < 1 || slots.count > limits::slots) {
    refuse(fmt::format("{} slots were asked for, and the limit is {}.", slots.count, limits::slots),
           fmt::format("Use from 1 to {} slots or pool entries.", limits::slots));
  }
  refuse_bad_entries(slots.pool);
  if (request.shared && (slots.are_told_apart() || request.count > 1)) {
    refuse("A shared hold takes no slot, so it cannot have slots, a pool or a count.",
           "Use shared for readers beside one writer, or slots for a fixed number of holders.");
  }
  // With neither slots nor a pool, only the store knows how many there are.
  if (slots.are_told_apart() && request.count > slots.count) {
    refuse(fmt::format("A count of {} can never be met by {}.", request.count, describe(slots)),
           "Give a lower count, or more slots or entries.");
  }
  if (request.longest_poll && *request.longest_poll < 1ms) {
    refuse("The timeout-poll is zero, which would never pause between looks.", "Use a duration such as 5s.");
  }
}

void refuse_bad_term(const Term& term) {
  refuse_short("lease", term.lease);
  refuse_short("expires", term.expires);
}

void refuse_bad_advisory_key(const std::string& store, bool store_has_them,
                             const std::vector<std::string>& names, const LockRequest& request) {
  if (!request.advisory_key) return;
  if (!store_has_them) {
    refuse(
        fmt::format("{} does not keep this lock as a SQL advisory lock, so it takes no advisory-key.", store),
        "Leave it out, or use a postgres:// or mysql:// store without protocol=queue.");
  }
  if (names.size() > 1) refuse("An advisory-key stands for one name.", "Give one name.");
}

}  // namespace holdfast
