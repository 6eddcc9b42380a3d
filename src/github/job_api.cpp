#include "github/job_api.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "os/system.h"

namespace holdfast {
namespace {

std::string status_path(const HttpUrl& api, const JobRef& job) {
  return fmt::format("{}{}repos/{}/actions/{}", api.path, api.path.ends_with('/') ? "" : "/",
                     url_escape_path(environment("GITHUB_REPOSITORY").value_or(job.repository)),
                     job.id != 0 ? fmt::format("jobs/{}", job.id)
                                 : fmt::format("runs/{}/attempts/{}", job.run, job.run_attempt));
}

}  // namespace

JobRef own_job(std::int64_t id) {
  const auto number = [](const char* name, std::int64_t otherwise) {
    return std::max<std::int64_t>(parse_integer(environment(name).value_or("")).value_or(otherwise), 0);
  };
  return {force_utf8(environment("GITHUB_REPOSITORY").value_or("")), number("GITHUB_RUN_ID", 0),
          number("GITHUB_RUN_ATTEMPT", 1), id};
}

bool JobApi::has_ended(const JobRef& job, Deadline deadline) {
  if (!api_ || token_.empty() || job.run == 0 || runtime_.clock.now() < not_before_) return false;
  HttpRequest request{
      .url = *api_,
      .headers = {{"Authorization", "Bearer " + token_.reveal()}, {"Accept", "application/vnd.github+json"}}};
  request.url.path = status_path(*api_, job);
  if (request.url.path == known_path_ && !known_etag_.empty())
    request.headers.emplace_back("If-None-Match", known_etag_);

  HttpReply reply;
  try {
    reply = send_(request, deadline);
  } catch (const Error& error) {
    runtime_.log.debug(fmt::format("Could not ask whether the winner's job has ended. {}", error.cause()));
  }
  answers_ = reply.status == 200 || reply.status == 304;
  if (reply.status != 200) {
    note_refusal(reply);
    return false;
  }
  const auto body = parse_json(reply.body);
  if (body.contains("status") && body.at("status") == "completed") return true;
  known_path_ = request.url.path;
  known_etag_ = reply.header("etag");
  return false;
}

void JobApi::note_refusal(const HttpReply& reply) {
  if (reply.status != 401 && reply.status != 403 && reply.status != 429) return;
  std::optional<std::int64_t> seconds = parse_integer(reply.header("retry-after"));
  if (!seconds && reply.header("x-ratelimit-remaining") == "0") {
    const auto now = std::chrono::floor<std::chrono::seconds>(reply.date_or(runtime_.clock.wall()));
    const auto reset = parse_integer(reply.header("x-ratelimit-reset")).value_or(0);
    seconds = std::max<std::int64_t>(reset, 0) - now.time_since_epoch().count();
  }
  // A 403 with neither header is a missing permission or a secondary limit, and only the limit passes.
  not_before_ = runtime_.clock.now() + std::clamp<std::int64_t>(seconds.value_or(120), 1, 3600) * 1s;
}

}  // namespace holdfast
