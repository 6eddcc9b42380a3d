#include "support/stand_in.h"

#include <sys/socket.h>

#include "support/web_connection.h"

namespace holdfast::testing {

StandIn::StandIn(Handler handler) : handler_(std::move(handler)) { start(); }

StandIn::~StandIn() { stop(); }

std::vector<WebRequest> StandIn::requests() const {
  const std::lock_guard guard(mutex_);
  return requests_;
}

int StandIn::connections() const {
  const std::lock_guard guard(mutex_);
  return connections_;
}

void StandIn::start() {
  if (acceptor_.joinable()) return;
  stopped_ = false;
  listener_.reset(port_.listen());
  acceptor_ = std::thread([this] { accept_connections(); });
}

void StandIn::stop() {
  if (!acceptor_.joinable()) return;
  shutdown(listener_.get(), SHUT_RDWR);
  acceptor_.join();
  listener_.reset();
  for (auto& [connection, thread] : workers_) {
    if (const auto open = connection.lock()) open->hang_up();
  }
  {
    const std::lock_guard guard(mutex_);
    stopped_ = true;
  }
  stopping_.notify_all();
  for (auto& [connection, thread] : workers_) thread.join();
  workers_.clear();
}

bool StandIn::pause(std::chrono::milliseconds duration) {
  std::unique_lock guard(mutex_);
  return !stopping_.wait_for(guard, duration, [this] { return stopped_; });
}

void StandIn::accept_connections() {
  while (true) {
    const int fd = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC);
    if (fd < 0 && (errno == EINTR || errno == ECONNABORTED)) continue;
    if (fd < 0) return;
    const auto connection = std::make_shared<WebConnection>(fd);
    const std::lock_guard guard(mutex_);
    workers_.emplace_back(connection,
                          [this, connection, number = ++connections_] { serve(*connection, number); });
  }
}

void StandIn::serve(WebConnection& connection, int number) {
  while (auto request = connection.receive()) {
    request->connection = number;
    const auto reply = handle(*request);
    if (!pause(reply.delay) || reply.status == 0) break;
    connection.reply(*request, reply);
  }
  connection.hang_up();
}

WebReply StandIn::handle(const WebRequest& request) {
  {
    const std::lock_guard guard(mutex_);
    requests_.push_back(request);
  }
  try {
    return handler_(request);
  } catch (const std::exception& error) {
    return {.status = 500, .body = error.what()};
  }
}

}  // namespace holdfast::testing
