#include "stores/git/transport.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace holdfast::git {
namespace {

constexpr int most_redirects = 3;
/// These are for a rate limit that does not say how long it lasts, and for one that says too much.
constexpr std::int64_t usual_seconds_of_a_limit = 10;
constexpr std::int64_t most_seconds_of_a_limit = 600;

std::size_t index_of(Service service) { return static_cast<std::size_t>(service); }

std::string name_of(Service service) {
  return service == Service::read ? "git-upload-pack" : "git-receive-pack";
}

std::string type_of_result(Service service) {
  return fmt::format("application/x-{}-result", name_of(service));
}

bool has_type(const HttpReply& reply, const std::string& content_type) {
  return reply.status == 200 && to_lower(reply.header("content-type")).starts_with(content_type);
}

std::string_view last_segment(const HttpUrl& url) {
  return std::string_view(url.path).substr(url.path.rfind('/'));
}

}  // namespace

HttpRequest Transport::request_to(Service service, std::string body) const {
  HttpUrl url = remote_->repository.url;
  url.path += "/" + name_of(service);
  HttpRequest request{.method = "POST",
                      .url = moved_to_.at(index_of(service)).value_or(url),
                      .headers = {{"Content-Type", fmt::format("application/x-{}-request", name_of(service))},
                                  {"Accept", type_of_result(service)}},
                      .body = std::move(body)};
  if (service == Service::read) request.headers.emplace_back("Git-Protocol", "version=2");
  return request;
}

HttpReply Transport::post(Service service, std::string body, Deadline deadline) {
  HttpRequest request = request_to(service, std::move(body));
  HttpReply reply = send(service, request, type_of_result(service), deadline);
  moved_to_.at(index_of(service)) = request.url;
  return reply;
}

HttpReply Transport::get_capabilities(Deadline deadline) {
  HttpRequest request{.url = remote_->repository.url, .headers = {{"Git-Protocol", "version=2"}}};
  request.url.path += "/info/refs";
  request.url.query = "service=" + name_of(Service::read);
  return send(Service::read, request, "application/x-git-upload-pack-advertisement", deadline);
}

bool Transport::is_open_to_all(std::string body, Deadline deadline) {
  return has_type(http_.send(request_to(Service::read, std::move(body)), deadline),
                  type_of_result(Service::read));
}

HttpReply Transport::send(Service service, HttpRequest& request, const std::string& content_type,
                          Deadline deadline) {
  const Duration limit_left = remote_->limited_until.at(index_of(service)).load() - runtime_.clock.now();
  if (limit_left > 0s) throw rate_limited(remote_->repository, limit_left);
  login_ = remote_->logins.current(deadline);
  // It is sent unasked, which saves the round trip of a 401.
  if (login_.source != Login::Source::none)
    request.headers.emplace_back("Authorization", login_.authorization().reveal());

  for (int redirects = 0;; ++redirects) {
    HttpReply reply = http_.send(request, deadline);
    if (has_type(reply, content_type)) {
      remote_->logins.note_accepted();
      return reply;
    }
    const auto target = reply.status / 100 == 3 && reply.headers.contains("location")
                            ? resolve_http_url(request.url, reply.header("location"))
                            : std::nullopt;
    // The token is for this server alone, and for git's service there alone.
    if (!target || target->origin() != request.url.origin() ||
        last_segment(*target) != last_segment(request.url) || redirects == most_redirects)
      throw refusal_in(reply, service, target);
    request.url = *target;
  }
}

Error Transport::refusal_in(const HttpReply& reply, Service service,
                            const std::optional<HttpUrl>& redirect) const {
  if (is_rate_limit(reply)) {
    const std::chrono::seconds wait(std::clamp<std::int64_t>(
        parse_integer(reply.header("retry-after")).value_or(usual_seconds_of_a_limit), 1,
        most_seconds_of_a_limit));
    remote_->limited_until.at(index_of(service)) = runtime_.clock.now() + wait;
    return rate_limited(remote_->repository, wait);
  }
  Error error = http_refusal(asking(service), reply, redirect);
  if (reply.status == 401 && remote_->logins.note_rejected())
    return {Fault::unreachable, error.cause(), "Try again, since the helper may have a newer one."};
  return error;
}

}  // namespace holdfast::git
