#include "support/credential_services.h"

#include <fmt/chrono.h>

#include "support/text.h"

namespace holdfast::testing {
namespace {

constexpr std::string_view credentials_as_json =
    R"({{"AccessKeyId": "{}", "SecretAccessKey": "{}", "Token": "{}", "Expiration": "{}"}})";
constexpr std::string_view credentials_as_xml =
    "<Response xmlns='https://sts.amazonaws.com/doc/2011-06-15/'><Result><Credentials>"
    "<AccessKeyId>{}</AccessKeyId><SecretAccessKey>{}</SecretAccessKey><SessionToken>{}</SessionToken>"
    "<Expiration>{}</Expiration></Credentials></Result></Response>";

RequestFilter with_path_from(const std::string& start) {
  return [start](const WebRequest& request) { return request.path().starts_with(start); };
}

}  // namespace

CredentialServices::CredentialServices() {
  configure("");
  store.guard_with([this](const WebRequest& request) {
    const bool expired = has_expired(request.header("x-amz-security-token"));
    return expired ? std::optional(s3_refusal(400, "ExpiredToken")) : std::nullopt;
  });
}

EnvChanges CredentialServices::without_keys(EnvChanges env) const {
  env.insert({{"AWS_ACCESS_KEY_ID", ""},
              {"AWS_SECRET_ACCESS_KEY", ""},
              {"AWS_CONFIG_FILE", folder / "config"},
              {"AWS_ENDPOINT_URL_STS", front_.url() + "/sts"}});
  return env;
}

EnvChanges CredentialServices::github_job() const {
  return {{"GITHUB_RUN_ID", "4711"},
          {"ACTIONS_ID_TOKEN_REQUEST_URL", front_.url() + "/oidc?api-version=2.0"},
          {"ACTIONS_ID_TOKEN_REQUEST_TOKEN", "secret-request-token"}};
}

EnvChanges CredentialServices::container() const {
  return {{"AWS_CONTAINER_CREDENTIALS_FULL_URI", front_.url() + "/container"}};
}

EnvChanges CredentialServices::instance() const {
  return {{"AWS_EC2_METADATA_DISABLED", std::nullopt},
          {"AWS_EC2_METADATA_SERVICE_ENDPOINT", front_.url()},
          {"AWS_METADATA_SERVICE_TIMEOUT", "5"}};
}

std::string CredentialServices::last_signer() const {
  const auto requests = store.proxy.requests();
  return requests.empty() ? "nobody" : signer_of(requests.back());
}

std::vector<WebRequest> CredentialServices::requests_to(const std::string& path) const {
  auto requests = front_.requests();
  std::erase_if(requests, std::not_fn(with_path_from(path)));
  return requests;
}

int CredentialServices::issued() const {
  const std::lock_guard guard(mutex_);
  return static_cast<int>(ends_.size());
}

void CredentialServices::expire_all() {
  const std::lock_guard guard(mutex_);
  for (auto& [token, end] : ends_) end = {};
}

void CredentialServices::fail(const std::string& path, const WebReply& reply, int times) {
  front_.answer(with_path_from(path), reply, times);
}

WebReply CredentialServices::serve(const WebRequest& request) {
  const auto path = request.path();
  if (path == "/oidc") return {.body = fmt::format(R"({{"value": "secret-jwt-{}"}})", issued() + 1)};
  if (path == "/sts/") return issue("sts", credentials_as_xml);
  if (path == "/container") return issue("container", credentials_as_json);
  if (path == "/latest/api/token") return {.body = "secret-metadata-token"};
  if (path == "/latest/meta-data/iam/security-credentials/") return {.body = "runner\n"};
  if (path == "/latest/meta-data/iam/security-credentials/runner")
    return issue("instance", credentials_as_json);
  return {.status = 404};
}

WebReply CredentialServices::issue(const std::string& service, std::string_view form) {
  const std::lock_guard guard(mutex_);
  const auto number = ends_.size() + 1;
  const auto token = fmt::format("secret-token-{}", number);
  ends_[token] = std::chrono::steady_clock::now() + lifetime.load();
  return {.body = fmt::format(
              fmt::runtime(form), fmt::format("{}-{}", service, number), "secret-key", token,
              fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr) + lifetime.load().count())))};
}

bool CredentialServices::has_expired(const std::string& token) const {
  const std::lock_guard guard(mutex_);
  return ends_.contains(token) && ends_.at(token) <= std::chrono::steady_clock::now();
}

std::string signer_of(const WebRequest& request) {
  const auto parts = split(request.header("authorization"), '=');
  return parts.size() < 2 ? "nobody" : split(parts[1], '/').front();
}

std::string form_field(const WebRequest& request, const std::string& name) {
  return WebRequest{.target = "?" + request.body}.query(name);
}

}  // namespace holdfast::testing
