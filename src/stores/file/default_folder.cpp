#include "stores/file/default_folder.h"

#include <filesystem>

#include "base/error.h"
#include "os/system.h"
#include "stores/file/store.h"

namespace holdfast {

// XDG_STATE_HOME is ignored: a login shell has it and cron does not, so they would lock in two folders.
std::string default_local_url() {
  const std::string home = home_folder().value_or("");
  // A relative path would give each directory locks of its own.
  if (std::filesystem::path(home).is_absolute()) return file_url_of(home + "/.local/state/holdfast");
  throw Error(Fault::usage, "There is no default store, since this user has no home folder with a full path.",
              "Set HOME (on Windows USERPROFILE), or name a store, as in --store file:///var/lib/locks.");
}

}  // namespace holdfast
