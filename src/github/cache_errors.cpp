#include "github/cache_errors.h"

#include <fmt/core.h>

#include "base/text.h"

namespace holdfast {
namespace {

constexpr const char* use_a_store = "Set `store`, such as s3://my-bucket, to keep the result there instead.";

// The service has no codes for these, and its own client goes by the same words.
bool says_cache_is_full(std::string_view message) {
  return message.find("insufficient usage") != message.npos;
}
bool says_write_is_denied(std::string_view message) { return message.starts_with("cache write denied"); }
bool says_read_is_denied(std::string_view message) { return message.starts_with("cache read denied"); }

Error cache_full() {
  return {Fault::unusable, "The repository's Actions cache is full, or over its budget.",
          fmt::format("Delete entries with `gh cache delete`, or raise the limit. {}", use_a_store)};
}

std::string what_the_cache_says(std::string_view message) {
  return message.empty() ? "" : fmt::format(" It says {}.", quote(message));
}

}  // namespace

Error no_cache_token() {
  return {Fault::usage, "There is no Actions cache here: ACTIONS_RUNTIME_TOKEN is not set.",
          fmt::format("Outside GitHub Actions, use `holdfast once`. {}", use_a_store)};
}

Error no_cache_version_2(std::string_view evidence) {
  return {Fault::unusable,
          fmt::format(
              "This server does not have version 2 of the Actions cache ({}). GitHub Enterprise Server and "
              "act have only v1, on which jobs cannot exclude each other.",
              evidence),
          use_a_store};
}

Error cache_for_each_runner() {
  return {Fault::unusable,
          "On Gitea and Forgejo each runner has a cache of its own by default, so jobs on different runners "
          "would all run the script.",
          use_a_store};
}

Error cache_reserves_twice() {
  return {Fault::unusable, "This cache server lets a key be reserved twice, so it cannot keep jobs apart.",
          use_a_store};
}

Error not_a_cache_service(std::string_view evidence) {
  return {Fault::unreachable, fmt::format("What answered is not the Actions cache. {}", evidence),
          "Check the runner's proxy settings, and try again."};
}

Error cache_not_readable() {
  return {Fault::denied, "This job may not read the Actions cache, so it could not get the result.",
          fmt::format("Set `cache-mode: write` on the job or workflow. {}", use_a_store)};
}

Error cache_not_writable() {
  return {
      Fault::denied, "The Actions cache is read-only for this job, and has no result for it to reuse.",
      fmt::format(
          "That is the default for events such as pull_request_target, issue_comment and workflow_run. If "
          "the job runs only trusted code, set `cache-mode: write` on it. {}",
          use_a_store)};
}

Error cache_rate_limited() {
  return {Fault::overloaded, "The repository is over the Actions cache's rate limit (429).",
          fmt::format("Start fewer jobs at once, or allow a longer `timeout-seconds`. {}", use_a_store)};
}

Error cache_refusal(std::string_view message) {
  if (says_cache_is_full(message)) return cache_full();
  if (says_write_is_denied(message)) return cache_not_writable();
  return {
      Fault::denied, fmt::format("The Actions cache refused an entry.{}", what_the_cache_says(message)),
      fmt::format(
          "On GitHub, check that the job's `cache-mode` is write. A self-hosted cache server that answers "
          "like this cannot keep jobs apart. {}",
          use_a_store)};
}

Error cache_error(int status, std::string_view message) {
  if (says_cache_is_full(message)) return cache_full();
  if (says_write_is_denied(message)) return cache_not_writable();
  if (says_read_is_denied(message)) return cache_not_readable();
  if (status == 404) return no_cache_version_2("it answers 404");
  const std::string cause =
      fmt::format("The Actions cache answered {}.{}", status, what_the_cache_says(message));
  if (status == 401 || status == 403) {
    return {Fault::denied, cause, "Check the job's `cache-mode`, and that the job is within its time limit."};
  }
  if (status == 408 || status == 429 || status >= 500) {
    return {Fault::unreachable, cause, "It is failing for now. Re-run the job later."};
  }
  return {Fault::unusable, cause, use_a_store};
}

}  // namespace holdfast
