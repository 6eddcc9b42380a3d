#include "lock/refusals.h"

#include <fmt/core.h>

#include <set>

#include "base/duration.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace holdfast {
namespace {

constexpr Duration shortest_term = 1s;

[[noreturn]] void refuse(const std::string& cause, const std::string& fix) {
  throw Error(Fault::usage, cause, fix);
}

void refuse_bad_name(const std::string& name) {
  if (name.size() > limits::name_bytes) {
    refuse(fmt::format("The name {} has {} bytes, and the limit is {}.", quote(name), name.size(),
                       limits::name_bytes),
           "Use a shorter name.");
  }
  if (!is_utf8(name)) refuse(fmt::format("The name {} is not UTF-8.", quote(name)), "Save it as UTF-8.");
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

}  // namespace

void refuse_bad_names(const std::vector<std::string>& names) {
  if (names.empty()) refuse("No lock name was given.", "Name the lock, for example deploy.");
  if (names.size() > limits::names) {
    refuse(fmt::format("{} names were given, and the limit is {} at once.", names.size(), limits::names),
           "Use fewer names, or one that stands for the whole group.");
  }
  for (const auto& name : names) refuse_bad_name(name);
}

void refuse_bad_request(const LockRequest& request) {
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
  std::set<std::string> seen;
  for (const auto& entry : slots.pool) {
    if (!is_utf8(entry))
      refuse(fmt::format("The pool entry {} is not UTF-8.", quote(entry)), "Save it as UTF-8.");
    if (!seen.insert(entry).second) {
      refuse(fmt::format("The pool has {} twice, so two holders could be given it.", quote(entry)),
             "List each entry once.");
    }
  }
  if (request.shared && (slots.count > 1 || !slots.pool.empty())) {
    refuse("A shared hold takes no slot, so it cannot have slots or a pool.",
           "Use shared for readers beside one writer, or slots for a fixed number of holders.");
  }
  if (request.longest_poll < 1ms) {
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
