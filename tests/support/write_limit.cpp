#include "support/write_limit.h"

namespace holdfast::testing {

std::optional<WebReply> WriteLimit::pass(const std::string& key, const std::function<WebReply()>& write) {
  Key& state = key_named(key);
  const std::lock_guard guard(state.writing);
  const auto now = std::chrono::steady_clock::now();
  if (now < state.free_at) return std::nullopt;
  WebReply reply = write();
  if (reply.status / 100 == 2 || (reply.status == 412 && refused_ == RefusedWrites::count))
    state.free_at = now + between_;
  return reply;
}

WebReply WriteLimit::too_many_requests() {
  return {.status = 429,
          .body = R"(<?xml version="1.0" encoding="UTF-8"?><Error><Code>ServiceUnavailable</Code>)"
                  "<Message>Reduce your concurrent request rate for the same object.</Message></Error>",
          .headers = {{"content-type", "application/xml"}}};
}

WriteLimit::Key& WriteLimit::key_named(const std::string& name) {
  const std::lock_guard guard(mutex_);
  return keys_[name];
}

}  // namespace holdfast::testing
