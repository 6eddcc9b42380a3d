#include "lock/queue/sequences.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/text.h"

namespace holdfast {
namespace {

/// Every read and write of the record carries the marks, and there may be 200.
constexpr std::size_t longest_context_in_a_mark = 100;

std::set<std::string> groups_of_entries(const Record& record) {
  std::set<std::string> groups;
  const auto add = [&](const auto& entries) {
    for (const auto& entry : entries) {
      if (entry.sequence) groups.insert(entry.sequence->group);
    }
  };
  add(record.holders);
  add(record.waiters);
  return groups;
}

}  // namespace

bool is_newer(const std::optional<Sequence>& one, const std::optional<Sequence>& other) {
  return one && other && one->group == other->group && one->number > other->number;
}

const GroupMark* superseding_mark(const Record& record, const std::optional<Sequence>& sequence) {
  if (!sequence) return nullptr;
  const auto found = std::ranges::find_if(
      record.groups, [&](const GroupMark& mark) { return is_newer(mark.highest, sequence); });
  return found == record.groups.end() ? nullptr : &*found;
}

bool has_room_for_group(const Record& record, const std::optional<Sequence>& sequence) {
  if (!sequence) return true;
  std::set<std::string> known = groups_of_entries(record);
  for (const GroupMark& mark : record.groups) known.insert(mark.highest.group);
  return known.size() < limits::groups || known.contains(sequence->group);
}

void count_sequence(Record& record, const Holder& holder, const Moment& now) {
  if (!holder.sequence) return;
  const Identity& who = holder.identity;
  forget_group(record, holder.sequence->group);
  record.groups.push_back({*holder.sequence,
                           {shorten(who.context, longest_context_in_a_mark), who.link, who.actor},
                           whole_milliseconds(now.guess)});
  std::erase_if(record.waiters,
                [&](const Waiter& waiter) { return is_newer(holder.sequence, waiter.sequence); });
}

void forget_unused_groups(Record& record, const Moment& now) {
  std::erase_if(record.groups, [&](const GroupMark& mark) {
    return now.earliest - mark.granted_at >= memory_of_a_group &&
           !groups_of_entries(record).contains(mark.highest.group);
  });
}

void forget_group(Record& record, const std::string& group) {
  std::erase_if(record.groups, [&](const GroupMark& mark) { return mark.highest.group == group; });
}

}  // namespace holdfast
