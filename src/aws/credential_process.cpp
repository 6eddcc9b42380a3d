#include "aws/credential_process.h"

#include <fmt/core.h>

#include "base/text.h"
#include "net/json_fields.h"
#include "os/captured_run.h"
#include "os/system.h"

namespace holdfast {
namespace {

// Neither the arguments nor the output are ever shown: both may hold secrets.
IssuedCredentials run_credential_process(const std::vector<std::string>& command, const std::string& origin,
                                         Clock& clock, Deadline deadline) {
  const auto action = fmt::format("start {}, {}", quote(command.front()), origin);
  const auto run = run_captured(command, deadline.of_request(clock.now()));
  if (!run) throw system_failure(Fault::denied, action, "Give its full path. It is run without a shell.");
  if (!run->exit_code) {
    throw Error(Fault::unreachable, fmt::format("No credentials came in time from {}.", origin),
                "It has a few seconds and cannot prompt. Run it once by hand, so that it can log in.");
  }
  if (*run->exit_code != 0) {
    const auto said = printable(shorten(trim(run->errors), 300));
    throw Error(Fault::denied,
                fmt::format("No credentials came from {}: it exited with {}{}.", origin, *run->exit_code,
                            said.empty() ? "" : fmt::format(" ({})", said)),
                "Run it by hand to see what it needs.");
  }
  auto fields = json_fields(run->output);
  if (fields["Version"] != "1") {
    throw Error(Fault::denied, fmt::format("The output of {} is not JSON with \"Version\": 1.", origin),
                "It must print one object, with Version, AccessKeyId and SecretAccessKey, and nothing else.");
  }
  return read_issued_credentials(std::move(fields), clock.wall(), origin);
}

bool escapes_next(std::string_view rest, char open_quote) {
  if (rest.size() < 2 || rest[0] != '\\' || open_quote == '\'') return false;
  return open_quote == 0 || rest[1] == '"' || rest[1] == '\\';
}

}  // namespace

std::optional<std::vector<std::string>> split_command_line(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (open_quote == 0 && (letter == ' ' || letter == '\t')) {
      in_word = false;
      continue;
    }
    if (!in_word && letter == '#') break;
    if (!in_word) words.emplace_back();
    in_word = true;
    if (escapes_next(line.substr(at), open_quote)) {
      words.back() += line[++at];
    } else if (open_quote == 0 && (letter == '"' || letter == '\'')) {
      open_quote = letter;
    } else if (letter == open_quote) {
      open_quote = 0;
    } else {
      words.back() += letter;
    }
  }
  return open_quote == 0 ? std::optional(words) : std::nullopt;
}

CredentialIssuer process_issuer(const AwsProfile& profile, const Runtime& runtime) {
  const auto origin = fmt::format("the credential_process of the profile {}", quote(profile.name));
  auto command = split_command_line(profile.get("credential_process").value_or(""));
  if (!command || command->empty()) {
    throw Error(Fault::denied, fmt::format("There is no command, or an open quote, in {}.", origin),
                "Write it as you would for a shell, on one line.");
  }
  command->front() = expand_home(command->front());
  return {origin, [words = *command, origin, &clock = runtime.clock](Deadline deadline) {
            return run_credential_process(words, origin, clock, deadline);
          }};
}

}  // namespace holdfast
