#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/duration.h"
#include "base/text.h"
#include "cli/status_views.h"
#include "github/actions_log.h"
#include "lock/descriptions.h"

namespace holdfast {
namespace {

enum class Ink { bold = 1, faint = 2, red = 31, green = 32, yellow = 33 };

struct StatusRow {
  Ink ink;
  std::array<std::string, 5> cells;
};

std::string whole_seconds_between(std::optional<StoreTime> from, std::optional<StoreTime> to) {
  return from && to ? format_duration(std::chrono::floor<std::chrono::seconds>(*to - *from)) : "-";
}

std::string status_summary(const LockStatus& status) {
  std::string text = status.holders.empty() ? "is free" : "is held";
  if (status.freeze) text = status.holders.empty() ? "is frozen" : "is frozen, and still held";
  if (status.slots.count > 1 && !status.holders.empty()) {
    text += fmt::format(" in {} of {} slots", status.holders.size(), status.slots.count);
  }
  if (!status.waiters.empty()) text += fmt::format(", with {} waiting", status.waiters.size());
  return text;
}

std::string status_notes(const LockStatus& status) {
  std::string notes;
  if (status.freeze) notes += fmt::format("  It is {}.\n", describe(*status.freeze, status.now));
  if (status.thaw) notes += fmt::format("  It was {}.\n", describe(*status.thaw));
  for (const GroupMark& mark : status.groups) {
    notes += fmt::format("  The newest grant was {}, to {} at {}.\n", describe(mark.highest),
                         describe(mark.granted_to), format_rfc3339(mark.granted_at));
  }
  return notes;
}

std::vector<StatusRow> status_rows(const LockStatus& status) {
  const bool has_slots = status.slots.count > 1 || !status.slots.pool.empty();
  std::vector<StatusRow> rows{{Ink::faint, {"STATE", "AGE", "LEFT", has_slots ? "SLOT" : "", "WHO"}}};
  for (const Party& holder : status.holders) {
    std::string who = describe_with_rank(holder);
    if (holder.eviction) who += ", evicted by " + printable(holder.eviction->by);
    rows.push_back(
        {holder.eviction ? Ink::red : Ink::green,
         {holder.eviction ? "stopping"
          : holder.shared ? "shares"
                          : "holds",
          whole_seconds_between(holder.since, status.now), whole_seconds_between(status.now, holder.expires),
          has_slots ? printable(holder.slot) : "", who}});
  }
  for (std::size_t place = 1; const Party& waiter : status.waiters) {
    rows.push_back({Ink::yellow,
                    {fmt::format("waits #{}{}", place++, waiter.shared ? " to share" : ""),
                     whole_seconds_between(waiter.since, status.now), "", "", describe_with_rank(waiter)}});
  }
  return rows;
}

}  // namespace

std::string status_table(const LockStatus& status, bool colour) {
  const auto inked = [&](Ink ink, const std::string& text) {
    return colour ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(ink), text) : text;
  };
  std::string table =
      fmt::format("{} {}.\n", inked(Ink::bold, defuse_commands(quote(status.name))), status_summary(status));
  table += defuse_commands(status_notes(status));
  const std::vector<StatusRow> rows = status_rows(status);
  if (rows.size() == 1) return table;

  std::array<std::size_t, 4> widths{};
  for (const StatusRow& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], row.cells[column].size());
    }
  }
  for (const StatusRow& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] > 0) line += fmt::format("  {:<{}}", row.cells[column], widths[column]);
    }
    line = defuse_commands(line + "  " + row.cells.back());
    const std::size_t inked_part = row.ink == Ink::faint ? line.size() : widths[0] + 2;
    table += inked(row.ink, line.substr(0, inked_part)) + line.substr(inked_part) + "\n";
  }
  return table;
}

}  // namespace holdfast
