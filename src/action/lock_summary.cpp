#include "action/lock_summary.h"

#include <fmt/core.h>

#include "base/duration.h"
#include "base/text.h"
#include "lock/descriptions.h"

namespace holdfast {
namespace {

constexpr std::size_t most_waited_for_shown = 5;

/// The record keeps no id of a run that superseded this one, so such a run is recognised by its link.
bool is_same_party(const InTheWay& one, const InTheWay& other) {
  if (!other.id.empty()) return one.id == other.id;
  return !other.link.empty() && one.link == other.link;
}

std::vector<SummaryLine> waited_for_lines(const LockSummary& summary) {
  std::vector<SummaryLine> lines;
  for (const InTheWay& other : summary.waited_for) {
    if (is_same_party(other, summary.in_the_way)) continue;
    SummaryLine line{.text = other.who + saying(other.reason), .link = other.link};
    if (other.is_freeze()) line.words = "a freeze by";
    if (std::ranges::count(lines, line) == 0) lines.push_back(line);
  }
  if (lines.size() > most_waited_for_shown) {
    lines[most_waited_for_shown] = {fmt::format("and {} more", lines.size() - most_waited_for_shown)};
    lines.resize(most_waited_for_shown + 1);
  }
  return lines;
}

std::vector<SummaryRow> rows_on_who_is_in_the_way(NotAcquired::Why why, const InTheWay& other) {
  const bool is_busy = why == NotAcquired::Why::busy;
  const bool is_frozen = why == NotAcquired::Why::frozen;
  const char* heading = is_frozen ? "Frozen by" : "Superseded by";
  SummaryLine until{is_frozen ? "further notice" : ""};
  if (other.until) until = {format_rfc3339(*other.until) + (is_busy ? ", unless renewed or released" : "")};
  return {{is_busy ? "Held by" : heading, {{.text = other.who, .link = other.link}}},
          {is_frozen ? "Reason" : "It has", {{.text = other.reason}}},
          {"Until", {until}}};
}

std::string release_command_line(const std::vector<std::string>& names, const LeftHeld& left) {
  std::string command = "holdfast release";
  if (left.owner.empty()) {
    for (const Key& key : left.keys) command += " " + as_shell_word(format_key(key));
    return command;
  }
  for (const std::string& name : names) command += " " + as_shell_word(name);
  return command + " --owner " + as_shell_word(left.owner);
}

std::vector<SummaryRow> rows_on_what_is_left_held(const std::vector<std::string>& names,
                                                  const LeftHeld& left) {
  const char* inputs = left.owner.empty() ? "the key" : "the name and the owner";
  return {{"Owner", {{.text = left.owner}}},
          {"Ends", {{(left.may_end_later ? "no sooner than " : "") + format_rfc3339(left.end)}}},
          {"To release it",
           {{fmt::format("Give {} to the release Action, or run this with the same store:", inputs)},
            {.text = release_command_line(names, left)}}}};
}

SummaryLine outcome_of_release(const Release& release) {
  switch (release.outcome) {
    case ReleaseOutcome::released:
      return {"released"};
    case ReleaseOutcome::lapsed:
      return {"had expired before this release"};
    case ReleaseOutcome::not_held:
      return {"nothing to release, since the key no longer holds it"};
    case ReleaseOutcome::evicted:
      return {"had been unlocked before this release:", release.reason};
    case ReleaseOutcome::overtaken:
      return {"lost before this release:", release.reason};
    case ReleaseOutcome::in_use:
      break;
  }
  return {"not free yet:", release.reason};
}

/// One line if all the names have the same, or else a line for each that starts with its name.
std::vector<SummaryLine> lines_by_name(const std::vector<std::string>& names,
                                       std::vector<SummaryLine> lines) {
  if (lines.empty()) return lines;
  if (std::ranges::count(lines, lines.front()) == std::ssize(lines)) return {lines.front()};
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string said = lines[index].words + " " + lines[index].text;
    lines[index] = {.text = fmt::format("{}: {}", names.at(index), trim(said))};
  }
  return lines;
}

std::vector<SummaryLine> as_text_lines(const std::vector<std::string>& texts) {
  std::vector<SummaryLine> lines;
  lines.reserve(texts.size());
  for (const std::string& text : texts) lines.push_back({.text = text});
  return lines;
}

std::vector<SummaryRow> opening_rows(const std::vector<std::string>& names, const std::string& store,
                                     const std::vector<SummaryLine>& outcome) {
  return {{"Lock", as_text_lines(distinct(names))}, {"Store", {{.text = store}}}, {"Outcome", outcome}};
}

}  // namespace

SummaryLine outcome_for_summary(const Verdict& verdict, bool is_borrowed) {
  if (verdict.loss) return {"lost:", verdict.loss->reason};
  if (verdict.ending == Verdict::Ending::work_goes_on)
    return {"left to lapse, since its work could not be stopped"};
  if (is_borrowed) return {"kept alive and left held"};
  return {verdict.failure ? "left to lapse, since the store failed" : "released"};
}

std::string format_summary(const LockSummary& summary, const HiddenWords& hidden) {
  std::vector<SummaryRow> rows = opening_rows(summary.names, summary.store, {summary.outcome});
  const auto add = [&](const std::vector<SummaryRow>& more) {
    rows.insert(rows.end(), more.begin(), more.end());
  };
  if (summary.why_not) add(rows_on_who_is_in_the_way(*summary.why_not, summary.in_the_way));
  rows.push_back({"Slot", lines_by_name(summary.names, as_text_lines(summary.slots))});
  // A lock that was free took only the time of a request, which is no wait.
  if (!summary.waited_for.empty() || summary.waited >= 1s)
    rows.push_back({"Waited", {{format_duration(summary.waited)}}});
  rows.push_back(
      {summary.in_the_way.who.empty() ? "Waited for" : "Also waited for", waited_for_lines(summary)});
  if (summary.held) rows.push_back({"Held", {{format_duration(*summary.held)}}});
  if (summary.left_held) add(rows_on_what_is_left_held(summary.names, *summary.left_held));
  return summary_table(rows, hidden);
}

std::string format_release_summary(const std::vector<Key>& keys, const std::string& store,
                                   const ReleasedKeys& released, const HiddenWords& hidden) {
  std::vector<SummaryLine> outcomes;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const auto found = released.by_index.find(index);
    outcomes.push_back(found == released.by_index.end() ? SummaryLine{"not released, since the store failed"}
                                                        : outcome_of_release(found->second));
  }
  const std::vector<std::string> names = names_of(keys);
  return summary_table(opening_rows(names, store, lines_by_name(names, outcomes)), hidden);
}

}  // namespace holdfast
