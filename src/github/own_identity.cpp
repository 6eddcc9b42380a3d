#include "github/own_identity.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "base/text.h"
#include "net/digest.h"
#include "os/system.h"

namespace holdfast {
namespace {

std::string token_of(std::string facts, std::initializer_list<const char*> variables) {
  for (const char* variable : variables) facts += "\n" + environment(variable).value_or("");
  constexpr std::size_t token_bytes = 8;
  return to_hex(sha256(facts).substr(0, token_bytes));
}

}  // namespace

Identity own_identity(const std::string& context) {
  const auto field = [](const std::string& text) { return force_utf8(shorten(text, 256)); };
  Identity identity{.context = force_utf8(context),
                    .actor = field(environment("GITHUB_ACTOR").value_or(user_name())),
                    .host = field(environment("RUNNER_NAME").value_or(host_name()))};
  const auto repository = environment("GITHUB_REPOSITORY");
  const auto run = environment("GITHUB_RUN_ID");
  if (repository && run) {
    const std::string server = environment("GITHUB_SERVER_URL").value_or("https://github.com");
    const std::string attempt = environment("GITHUB_RUN_ATTEMPT").value_or("1");
    identity.link = field(fmt::format("{}/{}/actions/runs/{}{}", server, *repository, *run,
                                      attempt == "1" ? "" : "/attempts/" + attempt));
  }
  return identity;
}

std::string own_job_token() {
  if (!environment("GITHUB_RUN_ID")) return {};
  // Legs of a matrix differ in one of the last three, or in their container's name.
  return token_of(host_name(),
                  {"GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID", "GITHUB_RUN_ATTEMPT",
                   "GITHUB_JOB", "RUNNER_NAME", "RUNNER_TRACKING_ID", "RUNNER_TEMP"});
}

std::optional<JobAttempt> own_job_attempt(const std::string& leg) {
  const auto number = parse_integer(environment("GITHUB_RUN_ATTEMPT").value_or(""));
  if (!environment("GITHUB_RUN_ID") || !environment("GITHUB_JOB")) return std::nullopt;
  if (!number || *number < 1 || *number > limits::whole_number) return std::nullopt;
  return JobAttempt{token_of(leg, {"GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID", "GITHUB_JOB"}),
                    *number};
}

std::optional<std::string> own_workflow() {
  if (const auto file_at_ref = environment("GITHUB_WORKFLOW_REF")) {
    // Both the file's name and the ref may have an @ of their own.
    const auto extension = std::min(file_at_ref->find(".yml@"), file_at_ref->find(".yaml@"));
    return file_at_ref->substr(0, file_at_ref->find('@', extension == std::string::npos ? 0 : extension));
  }
  // act tells only the workflow's name.
  const auto repository = environment("GITHUB_REPOSITORY");
  const auto name = environment("GITHUB_WORKFLOW");
  if (!repository || !name) return std::nullopt;
  return *repository + "/" + *name;
}

bool is_for_pull_request() {
  return environment("GITHUB_EVENT_NAME").value_or("").starts_with("pull_request");
}

}  // namespace holdfast
