// How a record is read, in every format that has been released.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>
#include <span>
#include <stdexcept>

#include "base/error.h"
#include "base/json.h"
#include "base/limits.h"
#include "lock/history_words.h"
#include "lock/queue/format.h"

namespace holdfast {
namespace {

using nlohmann::json;

constexpr std::int64_t largest_fence = (std::int64_t{1} << 53) - 2;
// About the year 9999, so that no sum of stored times can overflow.
constexpr std::int64_t largest_milliseconds = 253'400'000'000'000;

void require_field(bool holds, const char* field) {
  if (!holds) throw std::invalid_argument(fmt::format("its field \"{}\" is missing or wrong", field));
}

std::int64_t number_at(const json& object, const char* field, std::int64_t most) {
  const auto found = object.find(field);
  require_field(found != object.end() && found->is_number_unsigned(), field);
  require_field(found->get<std::uint64_t>() <= static_cast<std::uint64_t>(most), field);
  return found->get<std::int64_t>();
}

std::string text_at(const json& object, const char* field) {
  const auto found = object.find(field);
  if (found == object.end()) return {};
  require_field(found->is_string(), field);
  return found->get<std::string>();
}

bool flag_at(const json& object, const char* field) {
  const auto found = object.find(field);
  if (found == object.end()) return false;
  require_field(found->is_boolean(), field);
  return found->get<bool>();
}

const json& list_at(const json& object, const char* field) {
  const auto found = object.find(field);
  require_field(found != object.end() && found->is_array(), field);
  return *found;
}

std::vector<std::string> texts_at(const json& object, const char* field) {
  std::vector<std::string> texts;
  for (const auto& entry : list_at(object, field)) {
    require_field(entry.is_string(), field);
    texts.push_back(entry.get<std::string>());
  }
  return texts;
}

Duration duration_at(const json& object, const char* field) {
  return std::chrono::milliseconds(number_at(object, field, largest_milliseconds));
}

Duration duration_if_at(const json& object, const char* field) {
  return object.contains(field) ? duration_at(object, field) : 0s;
}

template <typename Decode>
auto entries_if_at(const json& object, const char* field, Decode decode) {
  std::vector<decltype(decode(object))> entries;
  if (!object.contains(field)) return entries;
  for (const auto& entry : list_at(object, field)) entries.push_back(decode(entry));
  return entries;
}

StoreTime time_at(const json& object, const char* field) { return StoreTime(duration_at(object, field)); }

std::optional<StoreTime> time_if_at(const json& object, const char* field) {
  return object.contains(field) ? std::optional(time_at(object, field)) : std::nullopt;
}

std::string id_in(const json& object) {
  std::string id = text_at(object, "id");
  require_field(!id.empty(), "id");
  return id;
}

/// What the object leaves out is as in `who`.
Identity decode_identity(const json& object, Identity who = {}) {
  for (const auto& [field, text] : identity_fields) {
    if (object.contains(field)) who.*text = text_at(object, field);
  }
  if (object.contains("pid")) who.process_id = number_at(object, "pid", limits::whole_number);
  return who;
}

Sequence decode_sequence(const json& object) {
  Sequence sequence{text_at(object, "group"), number_at(object, "sequence", limits::whole_number)};
  require_field(!sequence.group.empty(), "group");
  return sequence;
}

template <typename Entry>
Entry decode_entry(const json& object, const Identity& before = {}) {
  Entry entry;
  entry.id = id_in(object);
  entry.identity = decode_identity(object, before);
  entry.since = time_at(object, "since");
  entry.shared = flag_at(object, "shared");
  entry.owner = text_at(object, "owner");
  if (object.contains("sequence")) entry.sequence = decode_sequence(object);
  return entry;
}

Eviction decode_eviction(const json& object) {
  Eviction eviction{text_at(object, "by"), text_at(object, "reason"), flag_at(object, "release")};
  if (object.contains("spared")) eviction.spared = texts_at(object, "spared");
  eviction.is_takeover = flag_at(object, "takeover");
  return eviction;
}

std::vector<Borrower> decode_borrowers(const json& holder, int format) {
  std::vector<Borrower> borrowers;
  if (format == 1) {
    // Such a borrower had no end of its own, and counted on the hold's.
    for (const auto& id : texts_at(holder, "borrowers"))
      borrowers.push_back({id, time_at(holder, "expires")});
    return borrowers;
  }
  for (const auto& borrower : list_at(holder, "borrowers"))
    borrowers.push_back({id_in(borrower), time_at(borrower, "expires"), time_if_at(borrower, "late_at")});
  return borrowers;
}

std::vector<std::string> decode_held_slots(const json& holder, const Slots& slots) {
  // Format 1 has one slot, by its number.
  if (!holder.contains("slots")) {
    require_field(!slots.is_stored, "slots");
    return {slots.label(number_at(holder, "slot", static_cast<std::int64_t>(slots.count) - 1))};
  }
  std::vector<std::string> labels = texts_at(holder, "slots");
  require_field(!labels.empty(), "slots");
  return labels;
}

/// A holder in a slot that the lock lacks would exclude nobody. But a stored pool may have lost a held entry.
void require_known_slots(const Record& record) {
  if (record.slots.is_stored || record.holders.empty()) return;
  std::set<std::string> known;
  for (std::size_t slot = 0; slot < record.slots.count; ++slot) known.insert(record.slots.label(slot));
  for (const Holder& holder : record.holders) {
    for (const std::string& label : holder.slots) require_field(known.contains(label), "slots");
  }
}

Holder decode_holder(const json& object, const Record& record) {
  auto holder = decode_entry<Holder>(object);
  holder.expires = time_at(object, "expires");
  holder.term = duration_at(object, "term");
  holder.fence = number_at(object, "fence", largest_fence + 1);
  holder.slots = decode_held_slots(object, record.slots);
  holder.waited = duration_if_at(object, "waited");
  holder.last_used = time_if_at(object, "last_used");
  holder.watched = flag_at(object, "watched");
  if (object.contains("borrowers")) holder.borrowers = decode_borrowers(object, record.format);
  holder.job = text_at(object, "job");
  holder.classic = flag_at(object, "classic");
  holder.late_at = time_if_at(object, "late_at");
  if (object.contains("evicted")) holder.eviction = decode_eviction(object["evicted"]);
  holder.pending_until = time_if_at(object, "pending_until");
  holder.has_twin = flag_at(object, "has_twin");
  holder.reentered = flag_at(object, "reentered");
  if (object.contains("key"))
    holder.key_times = {time_at(object["key"], "created"), time_at(object["key"], "expires")};
  if (object.contains("attempt"))
    holder.attempt = {text_at(object, "leg"), number_at(object, "attempt", limits::whole_number)};
  return holder;
}

std::int64_t priority_in(const json& object) {
  const auto found = object.find("priority");
  if (found == object.end()) return 0;
  if (found->is_number_unsigned()) return number_at(object, "priority", limits::whole_number);
  require_field(found->is_number_integer() && found->get<std::int64_t>() >= -limits::whole_number,
                "priority");
  return found->get<std::int64_t>();
}

Waiter decode_waiter(const json& object, const Waiter& before) {
  auto waiter = decode_entry<Waiter>(object, before.identity);
  waiter.poll = object.contains("poll") ? duration_at(object, "poll") : before.poll;
  waiter.gives_up = time_if_at(object, "gives_up");
  waiter.due_since = time_if_at(object, "due_since");
  if (object.contains("time_to_write")) waiter.time_to_write = duration_at(object, "time_to_write");
  waiter.priority = priority_in(object);
  if (object.contains("count")) waiter.count = number_at(object, "count", limits::slots);
  require_field(waiter.count > 0, "count");
  waiter.check_in_at = time_if_at(object, "check_in_at");
  return waiter;
}

EndedHold decode_ended_hold(const json& object) {
  EndedHold ended;
  ended.id = id_in(object);
  if (object.contains("evicted")) ended.eviction = decode_eviction(object["evicted"]);
  ended.awaits_release = flag_at(object, "awaits_release");
  ended.successor = text_at(object, "successor");
  if (object.contains("slots")) ended.slots = texts_at(object, "slots");
  ended.shared = flag_at(object, "shared");
  ended.classic = flag_at(object, "classic");
  ended.job = text_at(object, "job");
  return ended;
}

std::vector<EndedHold> decode_ended_holds(const json& document, int format) {
  std::vector<EndedHold> all;
  if (format == 1 && document.contains("last_eviction")) {
    const Eviction eviction = decode_eviction(document["last_eviction"]);
    for (const auto& id : texts_at(document["last_eviction"], "holders")) {
      require_field(!id.empty(), "holders");
      all.push_back({id, eviction});
    }
  }
  return format == 1 ? all : entries_if_at(document, "ended", decode_ended_hold);
}

Slots decode_slots(const json& document) {
  Slots slots;
  slots.count = number_at(document, "slots", limits::slots);
  slots.is_stored = flag_at(document, "pool_is_stored");
  require_field(slots.count > 0 || slots.is_stored, "slots");
  const bool must_list_entries = slots.is_stored && slots.count > 0;
  if (!must_list_entries && !document.contains("pool")) return slots;
  slots.pool = texts_at(document, "pool");
  require_field(std::set<std::string_view>(slots.pool.begin(), slots.pool.end()).size() == slots.count &&
                    slots.pool.size() == slots.count,
                "pool");
  return slots;
}

Freeze decode_freeze(const json& object) {
  return {decode_identity(object), text_at(object, "reason"), time_at(object, "since"),
          time_if_at(object, "until")};
}

GroupMark decode_mark(const json& object) {
  return {decode_sequence(object), decode_identity(object), time_at(object, "since")};
}

RemovedEntry decode_removed_entry(const json& object) {
  return {text_at(object, "entry"), text_at(object, "by"), text_at(object, "reason"),
          time_at(object, "since")};
}

RemovedCaller decode_removed_caller(const json& object) {
  return {id_in(object), decode_eviction(object), time_at(object, "since")};
}

template <typename Choice>
Choice choice_at(const json& object, const char* field, std::span<const std::string_view> words,
                 Choice usual) {
  if (!object.contains(field)) return usual;
  const auto found = std::ranges::find(words, text_at(object, field));
  require_field(found != words.end(), field);
  return static_cast<Choice>(found - words.begin());
}

void decode_rare_parts(const json& object, HistoryEntry& entry) {
  Party& party = entry.party;
  entry.kind = choice_at(object, "kind", history_kinds, HistoryEntry::Kind::hold);
  entry.outcome = choice_at(object, "outcome", history_outcomes, HistoryEntry::Outcome::released);
  entry.reason = text_at(object, "reason");
  party.shared = flag_at(object, "shared");
  party.owner = text_at(object, "owner");
  party.slots = object.contains("slots") ? texts_at(object, "slots") : Holder{}.slots;
  if (object.contains("sequence")) party.sequence = decode_sequence(object);
  if (object.contains("count")) party.count = number_at(object, "count", limits::slots);
  if (object.contains("evicted")) party.eviction = decode_eviction(object["evicted"]);
}

HistoryEntry decode_history_entry(const json& list) {
  require_field(list.is_array(), "history");
  auto next = list.begin();
  const auto text = [&] {
    require_field(next != list.end() && next->is_string(), "history");
    return (next++)->get<std::string>();
  };
  const auto number = [&](std::uint64_t most) {
    require_field(next != list.end() && next->is_number_unsigned() && next->get<std::uint64_t>() <= most,
                  "history");
    return (next++)->get<std::int64_t>();
  };
  const auto duration = [&] { return std::chrono::milliseconds(number(largest_milliseconds)); };

  HistoryEntry entry;
  Party& party = entry.party;
  party.id = text();
  party.since = StoreTime(duration());
  entry.waited = duration();
  entry.lasted = duration();
  if (const std::uint64_t fence = number(largest_fence + 1); fence != 0) party.fence = fence;
  party.identity.process_id = number(limits::whole_number);
  for (const auto& [field, part] : identity_fields) party.identity.*part = text();
  decode_rare_parts(next != list.end() ? *next : json(), entry);
  return entry;
}

/// No rule depends on history, so damage to it must not keep anyone from the lock.
std::vector<HistoryEntry> decode_history(const json& document) {
  try {
    return entries_if_at(document, "history", decode_history_entry);
  } catch (const std::invalid_argument&) {
    return {};
  }
}

Record decode_document(const json& document, int format) {
  Record record{.format = format};
  record.name = text_at(document, "name");
  record.write_id = text_at(document, "write");
  record.first_write_id = text_at(document, "first_write");
  record.verified = flag_at(document, "verified");
  record.fence = number_at(document, "fence", largest_fence);
  record.slots = decode_slots(document);
  for (const auto& holder : list_at(document, "holders"))
    record.holders.push_back(decode_holder(holder, record));
  const Waiter nobody;
  for (const auto& waiter : list_at(document, "waiters")) {
    const bool stands_alone = format == 1 || record.waiters.empty();
    record.waiters.push_back(decode_waiter(waiter, stands_alone ? nobody : record.waiters.back()));
  }
  record.ended = decode_ended_holds(document, format);
  if (document.contains("written")) {
    record.written = time_at(document, "written");
    record.recent_writes = number_at(document, "recent_writes", most_recent_writes);
  }
  if (document.contains("freeze")) record.freeze = decode_freeze(document["freeze"]);
  record.groups = entries_if_at(document, "groups", decode_mark);
  record.removed_entries = entries_if_at(document, "removed_entries", decode_removed_entry);
  record.removed_callers = entries_if_at(document, "removed_callers", decode_removed_caller);
  record.history = decode_history(document);
  require_known_slots(record);
  return record;
}

}  // namespace

Record decode_record(std::string_view bytes, const std::string& location) {
  try {
    const json document = parse_json(bytes);
    if (!document.is_object()) throw std::invalid_argument("it is not a JSON object");
    const auto format = number_at(document, "format", largest_fence);
    if (format > current_record_format) {
      throw Error(
          Fault::unusable,
          fmt::format(
              "The record {} has format {}, which a newer Holdfast wrote. This one reads up to format {}.",
              location, format, current_record_format),
          "Upgrade Holdfast here. The record was left as it is.");
    }
    require_field(format > 0, "format");
    return decode_document(document, static_cast<int>(format));
  } catch (const std::invalid_argument& damage) {
    throw Error(
        Fault::unusable, fmt::format("The record {} is damaged: {}.", location, damage.what()),
        "It may still be held, so it was left as it is. Make sure that nobody holds the lock, then delete "
        "the record.");
  }
}

}  // namespace holdfast
