#include <nlohmann/json.hpp>

#include "cli/status_views.h"

namespace holdfast {
namespace {

using nlohmann::ordered_json;

ordered_json time_json(std::optional<StoreTime> time) {
  return time ? ordered_json(format_rfc3339(*time)) : nullptr;
}

ordered_json seconds_json(std::optional<StoreTime> from, std::optional<StoreTime> to) {
  if (!from || !to) return nullptr;
  return std::max<std::int64_t>(std::chrono::floor<std::chrono::seconds>(*to - *from).count(), 0);
}

ordered_json who_and_since_json(const Identity& who, std::optional<StoreTime> since, StoreTime now) {
  return {{"context", who.context}, {"link", who.link},          {"actor", who.actor},
          {"host", who.host},       {"since", time_json(since)}, {"age_seconds", seconds_json(since, now)}};
}

void add_sequence(ordered_json& object, const std::optional<Sequence>& sequence) {
  object["group"] = sequence ? ordered_json(sequence->group) : nullptr;
  object["sequence"] = sequence ? ordered_json(sequence->number) : nullptr;
}

ordered_json party_json(const Party& party, StoreTime now) {
  ordered_json object{{"id", party.id}};
  object.update(who_and_since_json(party.identity, party.since, now));
  object["shared"] = party.shared;
  object["owner"] = party.owner;
  add_sequence(object, party.sequence);
  return object;
}

ordered_json waiter_json(const Party& waiter, StoreTime now) {
  ordered_json object = party_json(waiter, now);
  object["priority"] = waiter.priority;
  return object;
}

ordered_json freeze_json(const Freeze& freeze, StoreTime now) {
  ordered_json object = who_and_since_json(freeze.by, freeze.since, now);
  object["reason"] = freeze.reason;
  object["until"] = time_json(freeze.until);
  object["left_seconds"] = seconds_json(now, freeze.until);
  return object;
}

ordered_json thaw_json(const Thaw& thaw, StoreTime now) {
  ordered_json object = who_and_since_json(thaw.by, thaw.at, now);
  object["reason"] = thaw.reason;
  return object;
}

ordered_json mark_json(const GroupMark& mark, StoreTime now) {
  ordered_json object = who_and_since_json(mark.granted_to, mark.granted_at, now);
  add_sequence(object, mark.highest);
  return object;
}

ordered_json holder_json(const Party& holder, StoreTime now) {
  ordered_json object = party_json(holder, now);
  object["expires"] = time_json(holder.expires);
  object["left_seconds"] = seconds_json(now, holder.expires);
  object["fence"] = holder.fence ? ordered_json(*holder.fence) : nullptr;
  object["slot"] = holder.slot;
  object["evicted"] = nullptr;
  if (holder.eviction) object["evicted"] = {{"by", holder.eviction->by}, {"reason", holder.eviction->reason}};
  return object;
}

ordered_json lock_json(const LockStatus& status) {
  ordered_json object{{"name", status.name},
                      {"slots", status.slots.count},
                      {"pool", status.slots.pool},
                      {"holders", ordered_json::array()},
                      {"waiters", ordered_json::array()},
                      {"never_used", status.never_used},
                      {"freeze", status.freeze ? freeze_json(*status.freeze, status.now) : nullptr},
                      {"unfrozen", status.thaw ? thaw_json(*status.thaw, status.now) : nullptr},
                      {"groups", ordered_json::array()}};
  for (const Party& holder : status.holders) object["holders"].push_back(holder_json(holder, status.now));
  for (const Party& waiter : status.waiters) object["waiters"].push_back(waiter_json(waiter, status.now));
  for (const GroupMark& mark : status.groups) object["groups"].push_back(mark_json(mark, status.now));
  return object;
}

std::string inert_json(const ordered_json& value) {
  std::string text = value.dump(2, ' ', true, ordered_json::error_handler_t::replace) + "\n";
  // A workflow's runner obeys this anywhere in a line. Escaped, it is the same string to any JSON reader.
  for (auto at = text.find("##["); at != std::string::npos; at = text.find("##[", at))
    text.replace(at + 2, 1, "\\u005b");
  return text;
}

}  // namespace

std::string status_json(const LockStatus& status) { return inert_json(lock_json(status)); }

std::string status_json(const std::vector<LockStatus>& statuses) {
  ordered_json list = ordered_json::array();
  for (const LockStatus& status : statuses) list.push_back(lock_json(status));
  return inert_json(list);
}

}  // namespace holdfast
