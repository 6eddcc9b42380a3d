#include "support/server_process.h"

namespace holdfast::testing {

ServerProcess::ServerProcess(Words command, ProcessOptions options, std::function<bool()> ready)
    : command_(std::move(command)), options_(std::move(options)), ready_(std::move(ready)) {
  start();
}

void ServerProcess::start() {
  auto& server = process_.emplace(command_, options_);
  if (!eventually([&] { return !server.running() || ready_(); }, 2 * patience) || !server.running()) {
    throw std::runtime_error(command_.front() + " did not start:\n" + server.out() + server.err());
  }
}

void ServerProcess::stop(int signal) {
  process().signal(signal);
  process().wait();
  process_.reset();
}

void ServerProcess::restart(int signal) {
  stop(signal);
  start();
}

Process& ServerProcess::process() {
  if (!process_) throw std::logic_error(command_.front() + " is stopped");
  return *process_;
}

}  // namespace holdfast::testing
