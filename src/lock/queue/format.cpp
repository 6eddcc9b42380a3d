#include "lock/queue/format.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "base/error.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"

namespace holdfast {
namespace {

using nlohmann::json;

constexpr std::int64_t largest_fence = (std::int64_t{1} << 53) - 2;
constexpr std::int64_t most_recent_writes = 1'000'000;
// About the year 9999, so that no sum of stored times can overflow.
constexpr std::int64_t largest_milliseconds = 253'400'000'000'000;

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

template <typename Entry>
json encode_entry(const Entry& entry) {
  json object{{"id", entry.id}, {"context", entry.identity.context}};
  put_text(object, "link", entry.identity.link);
  put_text(object, "actor", entry.identity.actor);
  put_text(object, "host", entry.identity.host);
  put_time(object, "since", entry.since);
  put_flag(object, "shared", entry.shared);
  return object;
}

json encode_eviction(const Eviction& eviction) {
  json object{{"by", eviction.by}, {"reason", eviction.reason}};
  put_flag(object, "release", eviction.is_release);
  if (!eviction.spared.empty()) object["spared"] = eviction.spared;
  return object;
}

json encode_holder(const Holder& holder) {
  json object = encode_entry(holder);
  put_time(object, "expires", holder.expires);
  object["term"] = to_milliseconds(holder.term);
  object["fence"] = holder.fence;
  object["slot"] = holder.slot;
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
  return object;
}

json encode_waiter(const Waiter& waiter) {
  json object = encode_entry(waiter);
  object["poll"] = to_milliseconds(waiter.poll);
  put_time(object, "gives_up", waiter.gives_up);
  put_time(object, "due_since", waiter.due_since);
  if (waiter.time_to_write != Waiter{}.time_to_write)
    object["time_to_write"] = to_milliseconds(waiter.time_to_write);
  return object;
}

json encode_ended_hold(const EndedHold& ended) {
  json object{{"id", ended.id}};
  if (ended.eviction) object["evicted"] = encode_eviction(*ended.eviction);
  put_flag(object, "awaits_release", ended.awaits_release);
  put_text(object, "successor", ended.successor);
  put_text(object, "slot", ended.slot);
  put_flag(object, "shared", ended.shared);
  put_flag(object, "classic", ended.classic);
  put_text(object, "job", ended.job);
  return object;
}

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

StoreTime time_at(const json& object, const char* field) { return StoreTime(duration_at(object, field)); }

std::optional<StoreTime> time_if_at(const json& object, const char* field) {
  return object.contains(field) ? std::optional(time_at(object, field)) : std::nullopt;
}

std::string id_in(const json& object) {
  std::string id = text_at(object, "id");
  require_field(!id.empty(), "id");
  return id;
}

template <typename Entry>
Entry decode_entry(const json& object) {
  Entry entry;
  entry.id = id_in(object);
  entry.identity = {text_at(object, "context"), text_at(object, "link"), text_at(object, "actor"),
                    text_at(object, "host")};
  entry.since = time_at(object, "since");
  entry.shared = flag_at(object, "shared");
  return entry;
}

Eviction decode_eviction(const json& object) {
  Eviction eviction{text_at(object, "by"), text_at(object, "reason"), flag_at(object, "release")};
  if (object.contains("spared")) eviction.spared = texts_at(object, "spared");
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

Holder decode_holder(const json& object, const Record& record) {
  auto holder = decode_entry<Holder>(object);
  holder.expires = time_at(object, "expires");
  holder.term = duration_at(object, "term");
  holder.fence = number_at(object, "fence", largest_fence + 1);
  holder.slot = number_at(object, "slot", static_cast<std::int64_t>(record.slots.count) - 1);
  holder.watched = flag_at(object, "watched");
  if (object.contains("borrowers")) holder.borrowers = decode_borrowers(object, record.format);
  holder.job = text_at(object, "job");
  holder.classic = flag_at(object, "classic");
  holder.late_at = time_if_at(object, "late_at");
  if (object.contains("evicted")) holder.eviction = decode_eviction(object["evicted"]);
  return holder;
}

Waiter decode_waiter(const json& object) {
  auto waiter = decode_entry<Waiter>(object);
  waiter.poll = duration_at(object, "poll");
  waiter.gives_up = time_if_at(object, "gives_up");
  waiter.due_since = time_if_at(object, "due_since");
  if (object.contains("time_to_write")) waiter.time_to_write = duration_at(object, "time_to_write");
  return waiter;
}

EndedHold decode_ended_hold(const json& object) {
  EndedHold ended;
  ended.id = id_in(object);
  if (object.contains("evicted")) ended.eviction = decode_eviction(object["evicted"]);
  ended.awaits_release = flag_at(object, "awaits_release");
  ended.successor = text_at(object, "successor");
  ended.slot = text_at(object, "slot");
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
  if (format > 1 && document.contains("ended")) {
    for (const auto& ended : list_at(document, "ended")) all.push_back(decode_ended_hold(ended));
  }
  return all;
}

Slots decode_slots(const json& document) {
  Slots slots;
  slots.count = number_at(document, "slots", limits::slots);
  require_field(slots.count > 0, "slots");
  if (!document.contains("pool")) return slots;
  slots.pool = texts_at(document, "pool");
  require_field(slots.pool.size() == slots.count, "pool");
  return slots;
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
  for (const auto& waiter : list_at(document, "waiters")) record.waiters.push_back(decode_waiter(waiter));
  record.ended = decode_ended_holds(document, format);
  if (document.contains("written")) {
    record.written = time_at(document, "written");
    record.recent_writes = number_at(document, "recent_writes", most_recent_writes);
  }
  return record;
}

template <typename Entries>
void shorten_entries(Entries& entries, std::size_t context_bytes) {
  for (auto& entry : entries) {
    entry.identity.context = shorten(entry.identity.context, context_bytes);
    if (context_bytes < 64) entry.identity = {entry.identity.context};
  }
}

}  // namespace

std::string encode_record(const Record& record) {
  json document{{"format", current_record_format}, {"name", record.name},     {"write", record.write_id},
                {"verified", record.verified},     {"fence", record.fence},   {"slots", record.slots.count},
                {"holders", json::array()},        {"waiters", json::array()}};
  put_text(document, "first_write", record.first_write_id);
  if (record.recent_writes > 0) {
    put_time(document, "written", record.written);
    document["recent_writes"] = std::min<std::uint64_t>(record.recent_writes, most_recent_writes);
  }
  if (!record.slots.pool.empty()) document["pool"] = record.slots.pool;
  for (const auto& holder : record.holders) document["holders"].push_back(encode_holder(holder));
  for (const auto& waiter : record.waiters) document["waiters"].push_back(encode_waiter(waiter));
  for (const auto& ended : record.ended) document["ended"].push_back(encode_ended_hold(ended));
  return document.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string encode_record_within(Record& record, std::size_t budget) {
  std::string bytes = encode_record(record);
  for (const std::size_t context_bytes : {256, 64, 32, 0}) {
    if (bytes.size() <= budget) break;
    shorten_entries(record.waiters, context_bytes);
    bytes = encode_record(record);
    if (bytes.size() <= budget) break;
    shorten_entries(record.holders, std::max<std::size_t>(context_bytes * 4, 32));
    bytes = encode_record(record);
  }
  return bytes;
}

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
