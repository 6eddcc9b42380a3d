// How a record is written. format_reading.cpp is the other direction.
#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "base/text.h"
#include "lock/history_words.h"
#include "lock/queue/format.h"

namespace holdfast {
namespace {

using nlohmann::json;

// Empty and false fields are left out: a thousand waiters have to fit in one DynamoDB item.
void put_text(json& object, const char* field, const std::string& text) {
  if (!text.empty()) object[field] = text;
}

void put_flag(json& object, const char* field, bool flag) {
  if (flag) object[field] = true;
}

void put_time(json& object, const char* field, std::optional<StoreTime> time) {
  if (time) object[field] = to_milliseconds(time->time_since_epoch());
}

void put_duration(json& object, const char* field, Duration duration) {
  if (duration > 0s) object[field] = to_milliseconds(duration);
}

std::string text_of(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

/// It leaves out what is as in `before`.
json encode_who_and_since(const Identity& who, StoreTime since, const Identity& before = {}) {
  json object = json::object();
  for (const auto& [field, text] : identity_fields) {
    if (who.*text != before.*text) object[field] = who.*text;
  }
  if (who.process_id != before.process_id) object["pid"] = who.process_id;
  put_time(object, "since", since);
  return object;
}

void put_sequence(json& object, const Sequence& sequence) {
  object["group"] = sequence.group;
  object["sequence"] = sequence.number;
}

template <typename Entry>
json encode_entry(const Entry& entry, const Identity& before = {}) {
  json object = encode_who_and_since(entry.identity, entry.since, before);
  object["id"] = entry.id;
  put_flag(object, "shared", entry.shared);
  put_text(object, "owner", entry.owner);
  if (entry.sequence) put_sequence(object, *entry.sequence);
  return object;
}

json encode_eviction(const Eviction& eviction) {
  json object{{"by", eviction.by}, {"reason", eviction.reason}};
  put_flag(object, "release", eviction.is_release);
  put_flag(object, "takeover", eviction.is_takeover);
  if (!eviction.spared.empty()) object["spared"] = eviction.spared;
  return object;
}

json encode_holder(const Holder& holder) {
  json object = encode_entry(holder);
  put_time(object, "expires", holder.expires);
  object["term"] = to_milliseconds(holder.term);
  object["fence"] = holder.fence;
  object["slots"] = holder.slots;
  put_duration(object, "waited", holder.waited);
  put_time(object, "last_used", holder.last_used);
  put_flag(object, "watched", holder.watched);
  put_time(object, "late_at", holder.late_at);
  for (const Borrower& borrower : holder.borrowers) {
    json& entry = object["borrowers"].emplace_back(json{{"id", borrower.id}});
    put_time(entry, "expires", borrower.expires);
    put_time(entry, "late_at", borrower.late_at);
  }
  put_text(object, "job", holder.job);
  put_flag(object, "classic", holder.classic);
  if (holder.eviction) object["evicted"] = encode_eviction(*holder.eviction);
  put_time(object, "pending_until", holder.pending_until);
  put_flag(object, "has_twin", holder.has_twin);
  put_flag(object, "reentered", holder.reentered);
  if (holder.key_times) {
    put_time(object["key"], "created", holder.key_times->created);
    put_time(object["key"], "expires", holder.key_times->expires);
  }
  if (holder.attempt) {
    object["leg"] = holder.attempt->leg;
    object["attempt"] = holder.attempt->number;
  }
  return object;
}

/// A crowd is mostly the legs of one run, so each waiter has only what differs from the one `before` it.
json encode_waiter(const Waiter& waiter, const Waiter& before) {
  json object = encode_entry(waiter, before.identity);
  if (waiter.poll != before.poll) object["poll"] = to_milliseconds(waiter.poll);
  put_time(object, "gives_up", waiter.gives_up);
  put_time(object, "due_since", waiter.due_since);
  if (waiter.time_to_write != Waiter{}.time_to_write)
    object["time_to_write"] = to_milliseconds(waiter.time_to_write);
  if (waiter.priority != 0) object["priority"] = waiter.priority;
  if (waiter.count != 1) object["count"] = waiter.count;
  put_time(object, "check_in_at", waiter.check_in_at);
  return object;
}

json encode_ended_hold(const EndedHold& ended) {
  json object{{"id", ended.id}};
  if (ended.eviction) object["evicted"] = encode_eviction(*ended.eviction);
  put_flag(object, "awaits_release", ended.awaits_release);
  put_text(object, "successor", ended.successor);
  if (!ended.slots.empty()) object["slots"] = ended.slots;
  put_flag(object, "shared", ended.shared);
  put_flag(object, "classic", ended.classic);
  put_text(object, "job", ended.job);
  return object;
}

json encode_freeze(const Freeze& freeze) {
  json object = encode_who_and_since(freeze.by, freeze.since);
  put_text(object, "reason", freeze.reason);
  put_time(object, "until", freeze.until);
  return object;
}

json encode_removed_entry(const RemovedEntry& removed) {
  json object{{"entry", removed.entry}, {"by", removed.by}};
  put_text(object, "reason", removed.reason);
  put_time(object, "since", removed.at);
  return object;
}

json encode_removed_caller(const RemovedCaller& removed) {
  json object = encode_eviction(removed.order);
  object["id"] = removed.id;
  put_time(object, "since", removed.at);
  return object;
}

json encode_rare_parts(const HistoryEntry& entry) {
  const Party& party = entry.party;
  json object = json::object();
  if (entry.kind != HistoryEntry::Kind::hold) object["kind"] = name_of(entry.kind);
  if (entry.outcome != HistoryEntry::Outcome::released) object["outcome"] = name_of(entry.outcome);
  put_text(object, "reason", entry.reason);
  put_flag(object, "shared", party.shared);
  put_text(object, "owner", party.owner);
  if (party.sequence) put_sequence(object, *party.sequence);
  if (party.slots != Holder{}.slots) object["slots"] = party.slots;
  if (party.count != 1) object["count"] = party.count;
  if (party.eviction) object["evicted"] = encode_eviction(*party.eviction);
  return object;
}

/// It is a list, since every read and write carries it, and the names of its fields would add a third.
json encode_history_entry(const HistoryEntry& entry) {
  const Party& party = entry.party;
  json list =
      json::array({party.id, to_milliseconds(entry.start().time_since_epoch()), to_milliseconds(entry.waited),
                   to_milliseconds(entry.lasted), party.fence.value_or(0), party.identity.process_id});
  for (const auto& [field, text] : identity_fields) list.push_back(party.identity.*text);
  if (json rare = encode_rare_parts(entry); !rare.empty()) list.push_back(std::move(rare));
  return list;
}

json encode_mark(const GroupMark& mark) {
  json object = encode_who_and_since(mark.granted_to, mark.granted_at);
  put_sequence(object, mark.highest);
  return object;
}

void shorten_identity(Identity& identity, std::size_t context_bytes) {
  identity.context = shorten(identity.context, context_bytes);
  if (context_bytes < 64) identity = {identity.context};
}

json encode_document(const Record& record) {
  json document{{"format", current_record_format}, {"name", record.name},     {"write", record.write_id},
                {"verified", record.verified},     {"fence", record.fence},   {"slots", record.slots.count},
                {"holders", json::array()},        {"waiters", json::array()}};
  put_text(document, "first_write", record.first_write_id);
  if (record.recent_writes > 0) {
    put_time(document, "written", record.written);
    document["recent_writes"] = std::min<std::uint64_t>(record.recent_writes, most_recent_writes);
  }
  if (!record.slots.pool.empty()) document["pool"] = record.slots.pool;
  put_flag(document, "pool_is_stored", record.slots.is_stored);
  for (const auto& holder : record.holders) document["holders"].push_back(encode_holder(holder));
  const Waiter nobody;
  for (const Waiter* before = &nobody; const Waiter& waiter : record.waiters)
    document["waiters"].push_back(encode_waiter(waiter, *std::exchange(before, &waiter)));
  for (const auto& ended : record.ended) document["ended"].push_back(encode_ended_hold(ended));
  for (const auto& mark : record.groups) document["groups"].push_back(encode_mark(mark));
  if (record.freeze) document["freeze"] = encode_freeze(*record.freeze);
  for (const auto& entry : record.removed_entries)
    document["removed_entries"].push_back(encode_removed_entry(entry));
  for (const auto& caller : record.removed_callers)
    document["removed_callers"].push_back(encode_removed_caller(caller));
  for (const auto& entry : record.history) document["history"].push_back(encode_history_entry(entry));
  return document;
}

/// Drops the oldest history entries from the record and from its document, until the rest fit in the limit.
void fit_history(Record& record, json& document) {
  if (record.history.empty()) return;
  json& history = document["history"];
  for (std::size_t bytes = text_of(history).size(); bytes > limits::history_bytes; history.erase(0))
    bytes -= text_of(history.front()).size() + (history.size() > 1 ? 1 : 0);
  keep_latest(record.history, history.size());
}

}  // namespace

std::string encode_record(const Record& record) { return text_of(encode_document(record)); }

std::string encode_record_within(Record& record, std::size_t budget) {
  json document = encode_document(record);
  fit_history(record, document);
  std::string bytes = text_of(document);
  for (const std::size_t context_bytes : {256, 64, 32, 0}) {
    if (bytes.size() <= budget) break;
    for (Waiter& waiter : record.waiters) shorten_identity(waiter.identity, context_bytes);
    for (GroupMark& mark : record.groups) shorten_identity(mark.granted_to, context_bytes);
    for (RemovedCaller& removed : record.removed_callers)
      removed.order = {shorten(removed.order.by, context_bytes),
                       shorten(removed.order.reason, context_bytes)};
    bytes = encode_record(record);
    if (bytes.size() <= budget) break;
    for (Holder& holder : record.holders)
      shorten_identity(holder.identity, std::max<std::size_t>(context_bytes * 4, 32));
    bytes = encode_record(record);
  }
  return bytes;
}

}  // namespace holdfast
