#include "lock/queue/history.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "net/url.h"

namespace holdfast {
namespace {

using Outcome = HistoryEntry::Outcome;

// One caller's long text must not push all the others out. A link is of no use in part, and is short anyway.
constexpr std::size_t longest_word = 64;
constexpr std::size_t longest_phrase = 120;
constexpr std::size_t longest_sentence = 256;
constexpr std::size_t most_slots_named = 8;

/// JSON takes six bytes for a control character, so such text is made printable first.
void cut(std::string& text, std::size_t most_bytes) { text = shorten(printable(text), most_bytes); }

void cut_text(HistoryEntry& entry) {
  Party& party = entry.party;
  Identity& who = party.identity;
  if (party.slots.size() > most_slots_named) party.slots.resize(most_slots_named);
  for (std::string& slot : party.slots) {
    // A pool that its callers give may be of URLs with passwords, which must not outlast their holds.
    slot = redact_if_url(slot);
    cut(slot, longest_word);
  }
  for (std::string* word : {&who.actor, &who.host, &who.commit, &who.program, &party.owner})
    cut(*word, longest_word);
  for (std::string* phrase : {&who.context, &who.job}) cut(*phrase, longest_phrase);
  for (std::string* sentence : {&who.link, &entry.reason}) cut(*sentence, longest_sentence);
  if (party.sequence) cut(party.sequence->group, longest_phrase);
  if (party.eviction) {
    cut(party.eviction->by, longest_phrase);
    cut(party.eviction->reason, longest_sentence);
  }
}

Duration duration_between(StoreTime start, StoreTime end) {
  return std::max<Duration>(whole_milliseconds(end) - start, 0s);
}

Outcome outcome_of(const Holder& holder, StoreTime end) {
  if (const auto& order = holder.eviction)
    return order->is_takeover  ? Outcome::taken_over
           : order->is_release ? Outcome::released
                               : Outcome::evicted;
  if (end < holder.expires) return Outcome::released;
  return has_lease(holder) ? Outcome::lost : Outcome::expired;
}

}  // namespace

HistoryEntry add_to_history(Record& record, HistoryEntry entry) {
  cut_text(entry);
  record.history.push_back(entry);
  keep_latest(record.history, limits::history_entries);
  return entry;
}

HistoryEntry history_of_hold(const Holder& holder, StoreTime end) {
  HistoryEntry entry{.outcome = outcome_of(holder, end),
                     .party = party_of_entry(holder),
                     .waited = holder.waited,
                     .lasted = duration_between(holder.since, end)};
  entry.party.fence = holder.fence;
  entry.party.slots = holder.slots;
  entry.party.count = holder.slots.size();
  if (holder.eviction && !holder.eviction->is_release)
    entry.party.eviction = Eviction{holder.eviction->by, holder.eviction->reason};
  return entry;
}

HistoryEntry history_of_freeze(const Freeze& freeze, Outcome outcome, StoreTime end) {
  return {.kind = HistoryEntry::Kind::freeze,
          .outcome = outcome,
          .party = {.identity = freeze.by, .since = freeze.since},
          .lasted = duration_between(freeze.since, end),
          .reason = freeze.reason};
}

HistoryEntry history_of_removed_waiter(const Waiter& waiter, const Eviction& order, StoreTime end) {
  HistoryEntry entry{.kind = HistoryEntry::Kind::wait,
                     .outcome = Outcome::evicted,
                     .party = party_of_entry(waiter),
                     .waited = duration_between(waiter.since, end)};
  entry.party.since = whole_milliseconds(end);
  entry.party.count = waiter.count;
  entry.party.eviction = order;
  return entry;
}

std::vector<HistoryEntry> history_up_to(const Record& record, const Moment& now) {
  std::vector<HistoryEntry> entries = record.history;
  for (const Holder& holder : record.holders) {
    entries.emplace_back(history_of_hold(holder, now.guess)).outcome = Outcome::ongoing;
    cut_text(entries.back());
  }
  if (record.freeze) entries.push_back(history_of_freeze(*record.freeze, Outcome::ongoing, now.guess));
  std::ranges::reverse(entries);
  std::ranges::stable_sort(entries, std::greater(), &HistoryEntry::start);
  return entries;
}

}  // namespace holdfast
