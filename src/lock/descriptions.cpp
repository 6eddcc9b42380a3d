#include "lock/descriptions.h"

#include <fmt/core.h>

#include "base/duration.h"
#include "base/text.h"

namespace holdfast {
namespace {

std::string saying(const std::string& reason) {
  return reason.empty() ? "" : fmt::format(", saying \"{}\"", printable(reason));
}

std::string describe_end(StoreTime end, StoreTime now) {
  return fmt::format("{} (in {})", format_rfc3339(end),
                     format_duration(std::chrono::round<std::chrono::seconds>(end - now)));
}

}  // namespace

std::string describe(const Party& party) {
  return describe(party.identity) + (party.owner.empty() ? "" : " for the owner " + quote(party.owner));
}

std::string describe_with_rank(const Party& party) {
  std::vector<std::string> rank;
  if (party.priority != 0) rank.push_back(fmt::format("priority {}", party.priority));
  if (party.sequence) rank.push_back(describe(*party.sequence));
  return describe(party) + (rank.empty() ? "" : " with " + join(rank, " and "));
}

std::string describe(const Eviction& eviction) {
  if (eviction.is_takeover)
    return fmt::format("a re-run of its job took it over: {}", printable(eviction.by));
  if (eviction.is_release) return fmt::format("{} released its key", printable(eviction.by));
  return fmt::format("{} unlocked it by force{}", printable(eviction.by), saying(eviction.reason));
}

std::string describe(const Freeze& freeze, StoreTime now) {
  return fmt::format("frozen by {} until {}{}", describe(freeze.by),
                     freeze.until ? describe_end(*freeze.until, now) : "further notice",
                     saying(freeze.reason));
}

std::string describe(const Thaw& thaw) {
  return fmt::format("unfrozen by {} at {}{}", describe(thaw.by), format_rfc3339(thaw.at),
                     saying(thaw.reason));
}

std::string describe(const Sequence& sequence) {
  return fmt::format("sequence {} of the group \"{}\"", sequence.number, printable(sequence.group));
}

}  // namespace holdfast
