#include "support/gated_bucket.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace holdfast::testing {

GatedBucket::GatedBucket() {
  permit_only({"s3:*"});
  const auto handle = [this](WebRequest request) {
    const Gate current = gate();
    const auto reply = current ? current(request) : std::nullopt;
    return reply ? *reply : pass(request);
  };
  proxy.intercept(any_request(), handle, FaultProxy::always);
}

void GatedBucket::guard_with(const Gate& gate) {
  const std::lock_guard guard(mutex_);
  gate_ = gate;
}

GatedBucket::Gate GatedBucket::gate() {
  const std::lock_guard guard(mutex_);
  return gate_;
}

void GatedBucket::permit_only(const Words& actions) const {
  const auto arn = "arn:aws:s3:::" + bucket.name();
  const nlohmann::json statement{
      {"Effect", "Allow"}, {"Principal", "*"}, {"Action", actions}, {"Resource", Words{arn, arn + "/*"}}};
  const nlohmann::json policy{{"Version", "2012-10-17"}, {"Statement", nlohmann::json::array({statement})}};
  const WebRequest request{
      "PUT", "/" + bucket.name() + "?policy=", {{"x-amz-content-sha256", "UNSIGNED-PAYLOAD"}}, policy.dump()};
  const auto reply = send_web_request(bucket.endpoint(), request, "s3");
  if (reply.status / 100 != 2) throw std::runtime_error("MinIO refused the policy: " + reply.body);
}

WebReply GatedBucket::pass(WebRequest request) const {
  std::erase_if(request.headers, [](const auto& header) {
    return header.first == "authorization" || header.first.starts_with("x-amz-");
  });
  return proxy.forward(request);
}

LockClient GatedBucket::client(const EnvChanges& env, const std::string& options) const {
  return LockClient(bucket.store_url_via(proxy.url()) + options, env);
}

WebReply s3_refusal(int status, const std::string& code, const std::string& more_elements) {
  return {status, fmt::format("<Error><Code>{}</Code>{}</Error>", code, more_elements)};
}

}  // namespace holdfast::testing
