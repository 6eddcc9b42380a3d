#include "action/lock_inputs.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "frontend/acquisition.h"
#include "github/step_io.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// The default of `key` in action.yml. With an empty default, an empty expression would look like no `key`.
constexpr std::string_view no_key = "none";

std::string default_lock_name() {
  return environment("GITHUB_WORKFLOW").value_or("") + "/" + environment("GITHUB_JOB").value_or("");
}

bool names_a_lock(const Options& inputs) {
  return inputs.has("name") && inputs.text("name") != default_lock_name();
}

void refuse_other_names(const Options& inputs, const std::vector<Key>& keys) {
  const auto listed = split_list(inputs.text("name").value_or(""), "\r\n");
  std::set<std::string> of_keys;
  for (const Key& key : keys) of_keys.insert(key.name);
  if (of_keys == std::set(listed.begin(), listed.end())) return;
  throw Error(Fault::usage,
              fmt::format("`key` is for {}, but `name` is {}.", quote_names(keys), quote(join(listed, "\n"))),
              "Pass the key of that lock, or leave `name` out.");
}

}  // namespace

std::vector<std::string> requested_names(const Options& inputs) {
  if (!step_input("name")) return {default_lock_name()};
  if (const auto names = inputs.text("name")) return {*names};
  throw Error(
      Fault::usage, "`name` is empty.",
      "Check the expression that gives it, or leave `name` out to use the workflow's and job's names.");
}

bool skips_if_busy(const Options& inputs) { return inputs.chooses("if-busy", "skip", "fail"); }

std::optional<Shell> requested_shell(const Options& inputs) {
  if (inputs.has("run")) return resolve_shell(inputs.text("shell"));
  if (!inputs.has("shell")) return std::nullopt;
  throw Error(Fault::usage, "`shell` was given, but `run` is empty.",
              "Give `run` a script, or leave `shell` out.");
}

std::vector<Key> keys_to_keep_alive(const Options& inputs) {
  const auto text = inputs.text("key");
  if (!text || *text == no_key) return {};
  // A key is kept alive on the terms that it was acquired with.
  inputs.refuse_together("key", "lease");
  inputs.refuse_together("key", "expires");
  std::vector<Key> keys = parse_keys(*text);
  if (names_a_lock(inputs)) refuse_other_names(inputs, keys);
  return keys;
}

void check_for_empty_key(const Options& inputs, Log& log) {
  if (!step_input("key") || inputs.has("key")) return;
  if (!names_a_lock(inputs)) {
    throw Error(
        Fault::usage, "`key` is empty, so there is no lock to check and keep alive.",
        "Check that this job `needs` the one that acquired the lock, and that that job lists the key in "
        "its `outputs`. To take a new lock when `key` is empty, give `name` too.");
  }
  log.info("`key` is empty, so this step takes the lock that `name` gives.");
}

}  // namespace holdfast
