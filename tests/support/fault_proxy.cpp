#include "support/fault_proxy.h"

#include <algorithm>

namespace holdfast::testing {

RequestFilter any_request() {
  return [](const WebRequest&) { return true; };
}

RequestFilter with_method(std::string method) {
  return [method = std::move(method)](const WebRequest& request) { return request.method == method; };
}

FaultProxy::FaultProxy(std::string upstream_url)
    : upstream_url_(std::move(upstream_url)),
      server_([this](const WebRequest& request) { return handler_for(request)(request); }) {}

int FaultProxy::count(const RequestFilter& filter) const {
  return static_cast<int>(std::ranges::count_if(requests(), filter));
}

int FaultProxy::faults() const {
  const std::lock_guard guard(mutex_);
  return faults_;
}

void FaultProxy::delay_request(RequestFilter filter, std::chrono::milliseconds delay, int times) {
  const auto late = [this, delay](const WebRequest& request) {
    return server_.pause(delay) ? forward(request) : no_reply();
  };
  intercept(std::move(filter), late, times);
}

void FaultProxy::drop_reply(RequestFilter filter, int times) {
  const auto unanswered = [this](const WebRequest& request) {
    forward(request);
    return no_reply();
  };
  intercept(std::move(filter), unanswered, times);
}

void FaultProxy::answer(RequestFilter filter, const WebReply& reply, int times) {
  const auto fixed = [reply](const WebRequest&) { return reply; };
  intercept(std::move(filter), fixed, times);
}

void FaultProxy::hang(RequestFilter filter, int times) {
  answer(std::move(filter), {.status = 0, .delay = std::chrono::hours(1)}, times);
}

void FaultProxy::intercept(RequestFilter filter, StandIn::Handler handler, int times) {
  const std::lock_guard guard(mutex_);
  rules_.push_back({std::move(filter), std::move(handler), times});
}

void FaultProxy::limit_writes_per_key(std::chrono::milliseconds between, RefusedWrites refused) {
  const std::lock_guard guard(mutex_);
  write_limit_ = std::make_shared<WriteLimit>(between, refused);
}

WebReply FaultProxy::forward(const WebRequest& request) const {
  std::unique_lock guard(mutex_);
  const auto limit = write_limit_;
  guard.unlock();
  if (!limit || request.method != "PUT") return send_upstream(request);
  if (auto reply = limit->pass(request.path(), [&] { return send_upstream(request); })) return *reply;
  guard.lock();
  ++faults_;
  return WriteLimit::too_many_requests();
}

WebReply FaultProxy::send_upstream(WebRequest request) const {
  request.headers.erase("expect");
  request.headers.erase("transfer-encoding");
  auto reply = send_web_request(upstream_url_, request);
  reply.headers.erase("connection");
  reply.headers.erase("transfer-encoding");
  return reply;
}

void FaultProxy::recover() {
  {
    const std::lock_guard guard(mutex_);
    rules_.clear();
    write_limit_.reset();
  }
  server_.start();
}

StandIn::Handler FaultProxy::handler_for(const WebRequest& request) {
  const std::lock_guard guard(mutex_);
  for (auto& rule : rules_) {
    if (rule.times_left == 0 || !rule.filter(request)) continue;
    --rule.times_left;
    ++faults_;
    return rule.handler;
  }
  return [this](const WebRequest& untouched) { return forward(untouched); };
}

}  // namespace holdfast::testing
