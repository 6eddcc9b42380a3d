// A smoke test on a real host, with its own tokens, hooks and permissions. Each push takes it about a second.
#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "support/git_server.h"
#include "support/turns.h"
#include "workflows/job_work.h"

namespace holdfast::testing {

constexpr const char* gitea_settings = R"(
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {0}
ROOT_URL = http://127.0.0.1:{0}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[log]
LEVEL = Warn
)";

class Gitea {
public:
  Gitea() {
    folder_.write("app.ini", fmt::format(gitea_settings, port_.number()));
    call({"migrate"});
    call({"admin", "user", "create", "--username=acme", "--random-password", "--email=acme@example.com",
          "--must-change-password=false"});
    server_.emplace(command({"web"}), options(),
                    [this] { return send_web_request(url(), {.target = "/api/healthz"}).status == 200; });
  }

  [[nodiscard]] std::string url() const { return port_.url(); }

  [[nodiscard]] std::string new_token(const std::string& scope) const {
    const Words words{"admin",
                      "user",
                      "generate-access-token",
                      "--username=acme",
                      "--token-name=" + scope,
                      "--scopes=" + scope,
                      "--raw"};
    return split(trim(call(words)), '\n').back();
  }

  nlohmann::json ask(const std::string& method, const std::string& path, const std::string& token,
                     const nlohmann::json& body) const {
    const WebReply reply = send_web_request(
        url(), {.method = method,
                .target = "/api/v1" + path,
                .headers = {{"Authorization", "token " + token}, {"Content-Type", "application/json"}},
                .body = body.dump()});
    if (reply.status / 100 != 2) throw std::runtime_error("Gitea refused: " + reply.body);
    return nlohmann::json::parse(reply.body);
  }

private:
  /// Gitea is not to be run as root, so root starts it as an ordinary user of a user namespace.
  [[nodiscard]] Words command(const Words& arguments) const {
    const Words as_user =
        geteuid() == 0 ? Words{"unshare", "--map-user=65534", "--map-group=65534"} : Words{};
    return concat(concat(as_user, {"gitea", "--work-path", folder_.path(), "--config", folder_ / "app.ini"}),
                  arguments);
  }

  /// It uses the git that was installed beside it.
  [[nodiscard]] ProcessOptions options() const {
    const std::string path =
        fmt::format("{}:{}", find_program("gitea").value().parent_path().string(), std::getenv("PATH"));
    return {.env = {{"PATH", path}, {"HOME", folder_.path()}}, .cwd = folder_.path()};
  }

  std::string call(const Words& arguments) const {  // NOLINT(*-nodiscard)
    const Finished finished = run_process(command(arguments), options());
    if (finished.exit_code != 0) throw std::runtime_error("gitea failed: " + finished.out + finished.err);
    return finished.out;
  }

  ScratchDir folder_;
  ReservedPort port_;
  std::optional<ServerProcess> server_;
};

BOOST_AUTO_TEST_SUITE(on_gitea, *needs("gitea") * needs_own_processes())

BOOST_AUTO_TEST_CASE(jobs_and_commands_exclude_each_other_and_refusals_name_the_fix) {
  const Gitea gitea;
  const std::string token = gitea.new_token("all");
  gitea.ask("POST", "/user/repos", token, {{"name", "shop"}, {"private", true}});
  const auto client_of = [&](const std::string& name, const std::string& its_token) {
    return LockClient(fmt::format("git+{}/acme/{}", gitea.url(), name), {{"HOLDFAST_GIT_TOKEN", its_token}});
  };
  const LockClient client = client_of("shop", token);

  Job job;
  job.env["HOLDFAST_GIT_TOKEN"] = std::nullopt;
  job.env["GITHUB_SERVER_URL"] = gitea.url();
  job.env["GITHUB_REPOSITORY"] = "acme/shop";
  job.env["GITHUB_TOKEN"] = token;
  BOOST_TEST_REQUIRE(job.uses(root_action, {{"store", "github"}, {"name", "deploy"}}).run().exited(0));
  BOOST_TEST(client.finds_busy("deploy"));
  Turns turns;
  for (int contender = 0; contender < 2; ++contender) turns.add(client, {"deploy"});
  BOOST_TEST(job.finish().exited(0));
  BOOST_TEST(turns.never_overlapped());
  BOOST_TEST(turns.fences_rose());

  const std::string key = client.acquire({"deploy"});
  gitea.ask("PATCH", "/repos/acme/shop", token, {{"name", "renamed"}});
  BOOST_TEST(client_of("renamed", token).finds_busy("deploy"));
  BOOST_TEST(client.call({"release", key}).exited(0));
  BOOST_TEST(mentions(client.call({"release", key}).err, "warning"));

  const Finished read_only = client_of("renamed", gitea.new_token("read:repository")).try_lock("deploy");
  BOOST_TEST(read_only.exited(exit_denied));
  BOOST_TEST(mentions(read_only.err, "allowed to push"));
  BOOST_TEST(client_of("renamed", "wrong").try_lock("deploy").exited(exit_denied));
  BOOST_TEST(mentions(client_of("slip", token).try_lock("deploy").err, "There is no repository"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
