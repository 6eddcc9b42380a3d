#include "github/own_identity.h"

#include <fmt/core.h>

#include "base/text.h"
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

}  // namespace holdfast
