#include "action/announcement.h"

#include <algorithm>

#include "base/text.h"
#include "github/step_io.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr std::string_view announcing_prefix = "HOLDFAST_KEEPER_";
/// In place of the hold's ids. The variable stays, since the keeper can still say how the hold ended.
constexpr const char* released_hold = "released";

}  // namespace

bool Announcement::is_covered_by(const std::vector<Key>& keys) const {
  return std::ranges::all_of(
      hold_ids, [&](const std::string& id) { return std::ranges::count(keys, id, &Key::id) > 0; });
}

std::string announcing_variable(std::string keeper) {
  // Some shells drop a variable whose name has a hyphen.
  std::ranges::replace(keeper, '-', '_');
  return std::string(announcing_prefix) + keeper;
}

void announce_keeper(const std::string& keeper, const std::vector<Key>& keys) {
  std::vector<std::string> ids(keys.size());
  std::ranges::transform(keys, ids.begin(), &Key::id);
  export_variable(announcing_variable(keeper), join(ids, " "));
}

void announce_release(const std::string& keeper) {
  export_variable(announcing_variable(keeper), released_hold);
}

bool is_announced_as_released(const std::string& keeper) {
  return environment(announcing_variable(keeper)) == released_hold;
}

std::vector<Announcement> announced_keepers() {
  std::vector<Announcement> announcements;
  for (const std::string& variable : variables_named_like(announcing_prefix)) {
    const auto ids = environment(variable);
    if (!ids) continue;
    std::string keeper = variable.substr(announcing_prefix.size());
    std::ranges::replace(keeper, '_', '-');
    announcements.push_back({keeper, split_list(*ids, " ")});
  }
  return announcements;
}

}  // namespace holdfast
