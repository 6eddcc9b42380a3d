#include "cli/store.h"

#include "options/settings.h"
#include "os/system.h"
#include "stores/file/default_folder.h"
#include "stores/store_secrets.h"

namespace holdfast {
namespace {

void refuse_default_folder_where_it_excludes_nobody() {
  const std::string fix =
      "Name a store that all callers share, as in --store s3://BUCKET, or in a workflow --store github. For "
      "a lock on this machine alone, write --store \"file://$HOME/.local/state/holdfast\".";
  if (is_set_but_empty("HOLDFAST_STORE")) {
    throw Error(Fault::usage, "HOLDFAST_STORE is empty, and a lock on this machine's disk excludes no other.",
                "Check the secret or variable that gives it. " + fix);
  }
  if (environment("RUNNER_ENVIRONMENT") == "github-hosted") {
    throw Error(Fault::usage, "No store was given, and no other job sees this GitHub-hosted runner's disk.",
                fix);
  }
}

}  // namespace

std::string store_url_of(const Invocation& invocation) {
  if (const auto url = given_store_url(invocation.options)) {
    if (environment("GITHUB_ACTIONS") == "true")
      invocation.log.hide(HiddenWords(find_store_secrets(*url).words));
    return *url;
  }
  refuse_default_folder_where_it_excludes_nobody();
  return default_local_url();
}

LockStore open_store(const Invocation& invocation) {
  return {
      open_store_parts(store_url_of(invocation), read_store_settings(invocation.options), invocation.runtime),
      invocation.runtime};
}

}  // namespace holdfast
