#include "support/lock_client.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "support/project_paths.h"
#include "support/text.h"
#include "support/work.h"

namespace holdfast::testing {
namespace {

constexpr const char* report_and_stay =
    R"(printf '%s\n' $$ "$HOLDFAST_FENCE" "$HOLDFAST_SLOT" "$HOLDFAST_KEY" holding; exec cat)";

}  // namespace

LockClient::LockClient(std::string store_url, EnvChanges env)
    : store_url_(std::move(store_url)), env_(std::move(env)) {}

Words LockClient::command(const Words& arguments) const {
  return concat({holdfast_binary(), arguments.at(0), "--store", store_url_},
                {arguments.begin() + 1, arguments.end()});
}

Process LockClient::start(const Words& arguments) const { return Process(command(arguments), {.env = env_}); }

Finished LockClient::call(const Words& arguments) const { return start(arguments).wait(); }

std::string LockClient::acquire(const Words& arguments) const {
  const auto result = call(concat({"acquire"}, arguments));
  if (result.exit_code != 0) throw std::runtime_error("acquire failed: " + result.err);
  return trim(result.out);
}

nlohmann::json LockClient::status(const std::string& name) const {
  const auto result = call({"status", "--json", name});
  if (result.exit_code != 0) throw std::runtime_error("status failed: " + result.err);
  return nlohmann::json::parse(result.out);
}

Finished LockClient::try_lock(const std::string& name) const {
  return call({"run", "-n", name, "--", "true"});
}

boost::test_tools::assertion_result LockClient::finds_free(const std::string& name) const {
  return try_lock(name).exited(0);
}

boost::test_tools::assertion_result LockClient::finds_busy(const std::string& name) const {
  return try_lock(name).exited(exit_busy);
}

boost::test_tools::assertion_result LockClient::gets_soon(const std::string& name) const {
  return call({"run", "--timeout=40s", name, "--", "true"}).exited(0);
}

Contender::Contender(const LockClient& client, const Words& arguments)
    : Process(client.command(
                  concat(concat({"run"}, arguments), concat({"--"}, work_of("stay", report_and_stay)))),
              {.env = client.env(), .keep_input_open = true}) {}

boost::test_tools::assertion_result Contender::holds() { return prints("\nholding\n"); }

boost::test_tools::assertion_result Contender::queues_at(int place) {
  return logs(fmt::format("place {} in the queue", place));
}

bool Contender::has_held() const { return !out().empty(); }

pid_t Contender::command_pid() { return std::stoi(reported(0)); }

std::int64_t Contender::fence() { return std::stoll(reported(1)); }

std::string Contender::slot() { return reported(2); }

std::string Contender::key() { return reported(3); }

Finished Contender::finish() {
  close_input();
  return wait();
}

std::string Contender::reported(size_t line) {
  if (!holds()) throw std::runtime_error("it never held the lock: " + err());
  return split(out(), '\n').at(line);
}

}  // namespace holdfast::testing
