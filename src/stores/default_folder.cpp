#include "stores/default_folder.h"

#include <fmt/core.h>

#include "base/error.h"
#include "net/url.h"
#include "os/system.h"

namespace holdfast {

std::string default_local_url() {
  // The XDG specification says to ignore a relative path. It would also give each directory locks of its own.
  for (const auto& [variable, below] : {std::pair{"XDG_STATE_HOME", ""}, {"HOME", "/.local/state"}}) {
    const auto base = environment(variable).value_or("");
    if (base.starts_with('/')) return fmt::format("file://{}{}/holdfast", url_escape_path(base), below);
  }
  throw Error(Fault::usage,
              "There is no default store, since neither XDG_STATE_HOME nor HOME is a full path.",
              "Set one of them, or name a store, as in --store file:///var/lib/locks.");
}

}  // namespace holdfast
