#include "support/git_server.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "support/dummy_keys.h"
#include "support/text.h"

namespace holdfast::testing {
namespace {

constexpr const char* lighttpd_settings = R"conf(
server.modules = ("mod_auth", "mod_authn_file", "mod_alias", "mod_setenv", "mod_cgi")
server.bind = "127.0.0.1"
server.port = {port}
server.document-root = "{folder}"
server.upload-dirs = ("{folder}")
alias.url = ("/" => "{backend}/")
cgi.assign = ("" => "")
setenv.set-environment = ("GIT_PROJECT_ROOT" => "{folder}", "GIT_HTTP_EXPORT_ALL" => "1",
                          "GIT_CONFIG_NOSYSTEM" => "1")
auth.backend = "plain"
auth.backend.plain.userfile = "{folder}/users"
$HTTP["url"] !~ "^/public/.*/git-upload-pack$" {{
  auth.require = ("" => ("method" => "basic", "realm" => "git", "require" => "valid-user"))
}}
)conf";

constexpr const char* lighttpd_tls_settings = R"conf(
server.modules += ("mod_openssl")
ssl.engine = "enable"
ssl.pemfile = "{0}/public.crt"
ssl.privkey = "{0}/private.key"
)conf";

std::string output_of_git(const Words& arguments, const std::string& input = "") {
  const Finished finished = run_process(concat({"git"}, arguments), {.input = input});
  if (finished.exit_code != 0) throw std::runtime_error("git failed: " + finished.err);
  return trim(finished.out);
}

}  // namespace

Need needs_git_server() { return find_program("git") ? needs("lighttpd") : needs("git"); }

bool is_git_push(const WebRequest& request) { return request.target.ends_with("/git-receive-pack"); }
bool is_git_listing(const WebRequest& request) { return contains(request.body, "command=ls-refs"); }
bool is_git_fetch(const WebRequest& request) { return contains(request.body, "command=fetch"); }

std::string TestRepository::git(const Words& arguments, const std::string& input) const {
  return output_of_git(
      concat({"-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"}, arguments), input);
}

Words TestRepository::refs() const { return split(git({"for-each-ref", "--format=%(refname)"}), '\n'); }

boost::test_tools::assertion_result TestRepository::is_sound() const {
  if (auto checked = run_process({"git", "-C", folder, "fsck", "--strict", "--no-dangling"}).exited(0);
      !checked)
    return checked;
  const Words all = refs();
  const auto stray =
      std::ranges::find_if(all, [](const auto& ref) { return !ref.starts_with("refs/holdfast/"); });
  boost::test_tools::assertion_result result(stray == all.end());
  if (!result) result.message() << *stray << " is outside refs/holdfast/";
  return result;
}

void TestRepository::set_hook(const std::string& hook, const std::string& script) const {
  const auto file = folder / "hooks" / hook;
  create_directories(file.parent_path());
  std::ofstream(file) << "#!/bin/sh\n" << script << "\n";
  permissions(file, std::filesystem::perms::owner_all);
}

GitServer::GitServer(const SelfSigned* certificate)
    : scheme_(certificate != nullptr ? "https" : "http"),
      server_(prepare(certificate), {}, [this] { return port_.accepts_connections(); }) {}

GitServer& GitServer::shared() {
  static GitServer server;
  return server;
}

Words GitServer::prepare(const SelfSigned* certificate) const {
  folder_.write("users", fmt::format("x-access-token:{0}\nana:{0}-of-ana\n", dummy_git_token));
  folder_.write(
      "lighttpd.conf",
      fmt::format(lighttpd_settings, fmt::arg("port", port()), fmt::arg("folder", folder_.path().string()),
                  fmt::arg("backend", output_of_git({"--exec-path"}) + "/git-http-backend")) +
          (certificate != nullptr ? fmt::format(lighttpd_tls_settings, certificate->folder.path().string())
                                  : ""));
  return {"lighttpd", "-D", "-f", folder_ / "lighttpd.conf"};
}

TestRepository GitServer::new_repository(const std::string& owner, const Words& options) {
  const std::string name = fmt::format("{}/shop-{}", owner, ++repositories_);
  const TestRepository repository{url(), name, folder_ / (name + ".git")};
  output_of_git(concat({"init", "--quiet", "--bare", "--template=", repository.folder}, options));
  // A collection of garbage would go on in the background after the test.
  std::ofstream(repository.folder / "config", std::ios::app)
      << "[receive]\nfsckObjects = true\nautogc = false\n";
  return repository;
}

}  // namespace holdfast::testing
