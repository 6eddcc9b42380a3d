#include "stores/git/refusals.h"

#include <fmt/core.h>

#include "base/duration.h"
#include "base/text.h"
#include "os/system.h"

namespace holdfast::git {
namespace {

constexpr std::size_t longest_server_words = 600;

constexpr const char* job_needs_write =
    "Give the job `permissions: contents: write`. A pull request from a fork, or from Dependabot, gets a "
    "read-only token all the same, and so cannot lock there.";

bool is_in_a_workflow() { return environment("GITHUB_ACTIONS") == "true"; }

std::string how_to_give_a_token(const Repository& repository) {
  if (!is_in_a_workflow()) {
    return "Put a token that may push there in HOLDFAST_GIT_TOKEN, or log in so that `git push` works over "
           "HTTPS without a prompt.";
  }
  if (repository.is_on_jobs_server())
    return "Set `HOLDFAST_GIT_TOKEN: ${{ github.token }}` in `env`, with `permissions: contents: write`.";
  return "The job's token goes only to the job's own server. Put a token that may push there in "
         "HOLDFAST_GIT_TOKEN.";
}

bool is_jobs_repository(const Repository& repository) {
  return repository.is_on_jobs_server() &&
         to_lower(repository.label).ends_with("/" + to_lower(environment("GITHUB_REPOSITORY").value_or("")));
}

std::string how_to_get_access(const Asking& asking) {
  if (asking.login.source == Login::Source::none) return how_to_give_a_token(asking.repository);
  if (is_jobs_repository(asking.repository)) return job_needs_write;
  if (asking.login.source == Login::Source::job)
    return "A job's own token is for its own repository only. Give `github-token` one that may push to this "
           "one.";
  return "The token has to be allowed to push there, which on GitHub is `Contents: write`, and the "
         "repository must not be archived.";
}

Error rejected_login(const Asking& asking, const std::string& answer) {
  const std::string& label = asking.repository.label;
  if (asking.login.source == Login::Source::none) {
    return {Fault::denied, fmt::format("{} needs a token, and none was found {}.", label, answer),
            how_to_give_a_token(asking.repository)};
  }
  return {Fault::denied, fmt::format("{} did not accept {} {}.", label, asking.login.description(), answer),
          "Check that it has not expired, and that it is for this server. Where the user name matters, set "
          "HOLDFAST_GIT_TOKEN to USER:TOKEN."};
}

Error web_page_in_place_of_git(const Asking& asking, const std::string& what) {
  return {Fault::denied,
          fmt::format("{} answered with {}, and not as git does.", asking.repository.label, what),
          "That is probably a login page. Check that the URL is the one to clone from, and that any single "
          "sign-on proxy lets git through with a token. `git ls-remote " +
              asking.repository.remote() + "` has to work."};
}

Error redirected_away(const Asking& asking, const std::optional<HttpUrl>& target) {
  // A query may hold a session, so it is never shown.
  const std::string place =
      target ? printable(shorten(asking.login.hide_in(target->origin() + target->path), 300))
             : "no valid URL";
  const auto service = place.rfind("/git-");
  if (service == place.npos) return web_page_in_place_of_git(asking, "a redirect to " + place);
  return {Fault::unusable,
          fmt::format("{} redirects to another server, or in a circle. No token was sent on.",
                      asking.repository.label),
          fmt::format("If the repository has moved there, name it as git+{}.", place.substr(0, service))};
}

}  // namespace

std::string Asking::aside(std::string_view words) const {
  const std::string text = join(split_list(login.hide_in(words), "\r\n"), "; ");
  return text.empty() ? "" : fmt::format(" ({})", printable(shorten(text, longest_server_words)));
}

bool is_rate_limit(const HttpReply& reply) {
  if (reply.status == 429) return true;
  // GitHub reports some of its limits as a 403.
  return (reply.status == 403 || reply.status == 503) &&
         (reply.headers.contains("retry-after") || reply.header("x-ratelimit-remaining") == "0" ||
          to_lower(reply.body).find("rate limit") != std::string::npos);
}

Error rate_limited(const Repository& repository, Duration wait) {
  return {wait,
          fmt::format("{} limits the rate of requests, and takes no more for {}.", repository.label,
                      format_duration(std::chrono::ceil<std::chrono::seconds>(wait))),
          "Try again after that. If it happens often, start fewer jobs at once, or keep busy locks in S3 or "
          "a SQL database."};
}

Error http_refusal(const Asking& asking, const HttpReply& reply, const std::optional<HttpUrl>& redirect) {
  const std::string& label = asking.repository.label;
  const bool has_words = to_lower(reply.header("content-type")).starts_with("text/plain");
  const std::string answer =
      std::string(trim(asking.aside(fmt::format("{}\n{}", reply.status, has_words ? reply.body : ""))));
  if (reply.may_pass())
    return {Fault::unreachable, fmt::format("{} failed {}.", label, answer), "Try again later."};
  if (reply.status / 100 == 2) return web_page_in_place_of_git(asking, "a web page");
  if (reply.status / 100 == 3) return redirected_away(asking, redirect);
  if (reply.status == 401 || (reply.status == 403 && asking.login.source == Login::Source::none))
    return rejected_login(asking, answer);
  if (reply.status == 403) {
    return {Fault::denied,
            fmt::format("{} refused a {} with {} {}.", label, asking.is_push ? "push" : "read",
                        asking.login.description(), answer),
            how_to_get_access(asking)};
  }
  if (reply.status == 404) {
    return {Fault::unusable,
            fmt::format("There is no repository {}, or it is hidden from {} {}.", label,
                        asking.login.description(), answer),
            fmt::format("Check that {} can be cloned. {}", asking.repository.remote(),
                        how_to_get_access(asking))};
  }
  return {Fault::unusable,
          fmt::format("{} refused a {} {}.", label, asking.is_push ? "push" : "read", answer),
          "Check that the URL is the one to clone from, and any proxy on the way."};
}

Error forbidden_push(const Asking& asking, const std::string& ref, std::string_view reason) {
  return {Fault::denied,
          fmt::format("A rule or hook of {} refused the ref {}{}.", asking.repository.label, ref,
                      asking.aside(reason)),
          fmt::format(
              "Check that {} may push there. If so, exempt refs/holdfast/ from that rule, or keep the locks "
              "in a repository of their own.",
              asking.login.description())};
}

}  // namespace holdfast::git
