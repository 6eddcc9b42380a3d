#include "github/own_identity.h"

#include <fmt/core.h>

#include "base/text.h"
#include "net/digest.h"
#include "os/system.h"

namespace holdfast {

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
  std::string facts = host_name();
  for (const char* variable :
       {"GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID", "GITHUB_RUN_ATTEMPT", "GITHUB_JOB",
        "RUNNER_NAME", "RUNNER_TRACKING_ID", "RUNNER_TEMP"})
    facts += "\n" + environment(variable).value_or("");
  constexpr std::size_t token_bytes = 8;
  return to_hex(sha256(facts).substr(0, token_bytes));
}

}  // namespace holdfast
