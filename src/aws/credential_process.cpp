#include "aws/credential_process.h"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "base/duration.h"
#include "base/text.h"
#include "net/json_fields.h"
#include "os/login_helper.h"
#include "os/shells.h"
#include "os/system.h"

namespace holdfast {
namespace {

struct HelperCommand {
  std::vector<std::string> words;
  std::string origin;
  std::string advice_if_missing;
  std::string advice_if_failing;
};

// Neither the arguments nor the output are ever shown: both may hold secrets.
std::string output_of_helper(const HelperCommand& helper, LoginHelper& ended) {
  const auto action = fmt::format("start {}, {}", quote(helper.words.front()), helper.origin);
  const auto run = ended.take_run();
  if (!run) throw system_failure(Fault::denied, action, helper.advice_if_missing);
  if (!run->exit_code) {
    throw Error(Fault::denied,
                fmt::format("No credentials came from {} in {}.", helper.origin,
                            format_duration(LoginHelper::longest_run)),
                helper.advice_if_failing);
  }
  if (*run->exit_code == 0) return run->output;
  const auto said = printable(shorten(trim(run->errors), 300));
  throw Error(Fault::denied,
              fmt::format("No credentials came from {}: it exited with {}{}.", helper.origin, *run->exit_code,
                          said.empty() ? "" : fmt::format(" ({})", said)),
              helper.advice_if_failing);
}

CredentialIssuer helper_issuer(const HelperCommand& command, const Runtime& runtime) {
  const auto helper = std::make_shared<LoginHelper>(
      LoginHelper::Plan{
          .arguments = command.words, .origin = command.origin, .advice = command.advice_if_failing},
      runtime);
  const auto issue = [command, helper, runtime](Deadline deadline) {
    helper->await(deadline);
    auto fields = json_fields(output_of_helper(command, *helper));
    if (fields["Version"] != "1") {
      throw Error(
          Fault::denied, fmt::format("The output of {} is not JSON with \"Version\": 1.", command.origin),
          "It must print one object, with Version, AccessKeyId and SecretAccessKey, and nothing else.");
    }
    return read_issued_credentials(std::move(fields), runtime.clock.wall(), command.origin);
  };
  return {command.origin, issue};
}

}  // namespace

CredentialIssuer process_issuer(const AwsProfile& profile, const Runtime& runtime) {
  const auto origin = fmt::format("the credential_process of the profile {}", quote(profile.name));
  auto command = split_command_line(profile.get("credential_process").value_or(""));
  if (!command || command->empty()) {
    throw Error(Fault::denied, fmt::format("There is no command, or an open quote, in {}.", origin),
                "Write it as you would for a shell.");
  }
  command->front() = expand_home(command->front());
  return helper_issuer({*command, origin, "Give its full path. It is run without a shell.",
                        "It cannot prompt here. Run it by hand to see what it needs."},
                       runtime);
}

CredentialIssuer aws_cli_issuer(const AwsProfile& profile, const Runtime& runtime) {
  const std::string login = profile.get("login_session") ? "aws login" : "aws sso login";
  return helper_issuer(
      {{"aws", "configure", "export-credentials", "--profile=" + profile.name, "--format=process"},
       fmt::format("the AWS CLI's login for the profile {}", quote(profile.name)),
       "Install version 2 of the AWS CLI. Holdfast gets such credentials from `aws configure "
       "export-credentials`.",
       fmt::format("Log in with `{} --profile {}`.", login, printable(profile.name))},
      runtime);
}

}  // namespace holdfast
