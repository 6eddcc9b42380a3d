#include "options/order_settings.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "github/own_identity.h"
#include "lock/refusals.h"
#include "os/system.h"

namespace holdfast {
namespace {

std::string default_group(const Options& options) {
  const auto workflow = own_workflow();
  if (workflow && !is_for_pull_request()) return *workflow;
  const std::string cause = fmt::format("{} needs a {}", options.spell("sequence"), options.spell("group"));
  if (!workflow) {
    throw Error(
        Fault::usage, cause + " outside a GitHub workflow.",
        "Name the series that the numbers come from, such as the pipeline. Only the numbers of one group "
        "are compared.");
  }
  throw Error(Fault::usage,
              cause + " on a pull request event, or one pull request's runs would supersede another's.",
              "Name the series that the numbers come from, such as "
              "${{ github.repository }}#${{ github.event.pull_request.number }}.");
}

}  // namespace

std::int64_t read_priority(const Options& options) {
  return options.integer("priority", -limits::whole_number, limits::whole_number).value_or(0);
}

std::optional<Sequence> read_sequence(const Options& options) {
  const auto number = options.integer("sequence", 0, limits::whole_number);
  if (!number) return std::nullopt;
  const auto group = options.text("group");
  return Sequence{group ? *group : default_group(options), *number};
}

std::string read_owner(const Options& options) {
  std::string owner(trim(options.text("owner").value_or(environment("HOLDFAST_OWNER").value_or(""))));
  refuse_bad_owner(owner);
  return owner;
}

std::optional<JobAttempt> read_job_attempt(const Options& options, const LockRequest& request) {
  const std::string leg = options.text("job-index").value_or("");
  // An owner's reservation is found by its owner, and may be in use by a later run.
  if (!request.owner.empty()) return std::nullopt;
  // No variable tells the legs of a matrix apart, and here several of them may hold the lock.
  if (leg.empty() && request.admits_others()) return std::nullopt;
  return own_job_attempt(leg);
}

}  // namespace holdfast
