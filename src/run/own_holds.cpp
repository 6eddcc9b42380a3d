#include "run/own_holds.h"

#include "base/text.h"
#include "os/system.h"

namespace holdfast {

std::string list_hold(const Hold& hold) {
  std::vector<std::string> entries;
  for (const Key& key : hold.keys())
    entries.push_back(hold.borrower() ? key.id + "/" + *hold.borrower() : key.id);
  return join(entries, " ");
}

std::vector<OwnHold> parse_hold_list(std::string_view list) {
  std::vector<OwnHold> holds;
  for (const std::string& entry : split_list(list, " ")) {
    const auto ids = split(entry, "/");
    holds.push_back({ids.front(), ids.back()});
  }
  return holds;
}

std::vector<OwnHold> own_holds() { return parse_hold_list(environment(held_variable).value_or("")); }

std::vector<std::string> own_watchers() {
  std::string list = environment(held_variable).value_or("");
  for (const std::string& variable : variables_named_like(keeper_variable_prefix))
    list += " " + environment(variable).value_or("");
  std::vector<std::string> watchers;
  for (const OwnHold& hold : parse_hold_list(list)) watchers.push_back(hold.watcher);
  return watchers;
}

}  // namespace holdfast
