#include "lock/identity.h"

#include <fmt/core.h>

#include "base/text.h"

namespace holdfast {

std::string describe(const Identity& identity) {
  std::string who = identity.actor;
  if (!identity.host.empty()) who += (who.empty() ? "" : " on ") + identity.host;

  std::string text = shorten(identity.context, 200);
  if (!who.empty()) text = text.empty() ? who : fmt::format("{} ({})", text, who);
  if (text.empty()) text = "someone who left no name";
  if (!identity.link.empty()) text += " " + identity.link;
  return printable(shorten(text, 700));
}

}  // namespace holdfast
