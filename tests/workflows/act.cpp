#include "workflows/act.h"

#include <ifaddrs.h>
#include <net/if.h>

#include "support/dummy_keys.h"
#include "support/needs.h"
#include "support/project_paths.h"
#include "workflows/action_files.h"

namespace holdfast::testing {
namespace {

bool only_loopback_is_up() {
  ifaddrs* interfaces = nullptr;
  if (getifaddrs(&interfaces) != 0) return false;
  bool only = true;
  for (const ifaddrs* each = interfaces; each != nullptr; each = each->ifa_next) {
    only = only && (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP;
  }
  freeifaddrs(interfaces);
  return only;
}

constexpr const char* no_namespace =
    "act must run under tests/workflows/loopback-only, which needs `unshare -rn` to work";

Words action_options(Act::Actions actions, const ScratchDir& home) {
  if (actions == Act::Actions::from_folders) {
    return {"--local-repository=acme/holdfast@v2=" + staged_release().string(),
            "--local-repository=acme/vpn@v1=" + (source_dir() / "tests/workflows/yaml/vpn").string()};
  }
  const auto clone = home / "actions/acme-holdfast@v2";
  create_directory(clone.parent_path());
  copy(staged_release(), clone, std::filesystem::copy_options::recursive);
  const char* tag_it =
      "git init --quiet && git add . && git -c user.name=test -c user.email=test@example.com commit --quiet "
      "--message=release && git tag v2";
  BOOST_TEST_REQUIRE(run_process({"sh", "-c", tag_it}, {.cwd = clone}).exited(0));
  return {"--action-offline-mode", "--action-cache-path=" + clone.parent_path().string()};
}

Words act_command(const std::string& workflow) {
  if (!only_loopback_is_up()) throw std::runtime_error(no_namespace);
  return {"act",
          "--workflows=" + (source_dir() / "tests/workflows/yaml" / workflow).string(),
          "--platform=ubuntu-latest=-self-hosted",
          "--container-daemon-socket=-",
          "--no-cache-server",
          std::string("--secret=GITHUB_TOKEN=") + dummy_git_token,
          "--env=GITHUB_API_URL=http://127.0.0.1:9"};
}

EnvChanges act_environment(EnvChanges env, const std::string& store, const ScratchDir& home,
                           const ScratchDir& scratch) {
  env.insert({{"ACT_DISABLE_VERSION_CHECK", "1"},
              {"HOME", home.path()},
              {"SCRATCH", scratch.path()},
              {"HOLDFAST", holdfast_binary()},
              {"HOLDFAST_STORE", store}});
  return env;
}

}  // namespace

Need needs_act() {
  return find_program("act") ? needs_that(only_loopback_is_up(), no_namespace) : needs("act");
}

Act::Act(const std::string& workflow, const std::string& store, const EnvChanges& env, Actions actions,
         const Words& arguments)
    : process_(concat(concat(act_command(workflow), action_options(actions, home_)), arguments),
               {.env = act_environment(env, store, home_, scratch_), .cwd = scratch_.path()}) {}

Words Act::trace() {
  BOOST_TEST_REQUIRE(process_.wait(3 * patience).exited(0));
  return scratch_.lines("trace");
}

}  // namespace holdfast::testing
