#include "stores/git/repository.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "os/system.h"

namespace holdfast::git {
namespace {

constexpr std::string_view scheme_prefix = "git+";
constexpr std::string_view repository_suffix = ".git";
/// It has to fit into the input of git's credential helper.
constexpr std::size_t longest_repository_url = 2000;

std::string_view without_suffix(std::string_view path) {
  if (path.ends_with(repository_suffix)) path.remove_suffix(repository_suffix.size());
  return path;
}

std::optional<HttpUrl> server_of(const StoreUrl& url) {
  if (url.authority.empty() || url.authority.find_first_of("#%\\") != url.authority.npos) return std::nullopt;
  return parse_http_url(fmt::format("{}://{}/", url.scheme.substr(scheme_prefix.size()), url.authority));
}

bool is_path_of_a_repository(const std::string& path) {
  const auto is_no_name = [](const std::string& part) { return part.empty() || part == "." || part == ".."; };
  return std::ranges::none_of(split(path, "/"), is_no_name) && !path.ends_with(repository_suffix);
}

std::string url_of_jobs_repository() {
  auto server = environment("GITHUB_SERVER_URL");
  const auto repository = environment("GITHUB_REPOSITORY");
  if (server && repository) return fmt::format("{}{}/{}", scheme_prefix, *server, *repository);
  throw Error(
      Fault::usage,
      "The store `github` is a job's own repository, and this is no job of a workflow: GITHUB_SERVER_URL "
      "or GITHUB_REPOSITORY is not set.",
      "Name the repository, as in git+https://github.com/OWNER/REPO. Those are the same locks.");
}

/// The host and the path of what looks like a remote, without its login. Nothing for other text.
std::optional<std::string> place_of_remote(std::string_view scheme, std::string_view rest) {
  const bool is_web = scheme == "http" || scheme == "https";
  const bool is_ssh = scheme == "ssh" || scheme == "git+ssh" || (scheme.empty() && rest.starts_with("git@"));
  if (!is_web && !is_ssh && scheme != "git" && !scheme.empty()) return std::nullopt;
  rest.remove_prefix(rest.rfind('@') + 1);
  std::string place(rest.substr(0, rest.find_first_of("?#")));
  if (scheme.empty() && is_ssh) std::ranges::replace(place, ':', '/');
  auto parts = split_list(place, "/");
  if (parts.size() < 2) return std::nullopt;
  // The port of another protocol says nothing of the web's.
  if (!is_web) parts.front().erase(std::min(parts.front().find(':'), parts.front().size()));
  const std::string host = to_lower(parts.front());
  const bool names_git = (host.starts_with("git") && host.find('.') != host.npos) ||
                         host == "bitbucket.org" || parts.back().ends_with(repository_suffix);
  if (!names_git && !is_ssh && scheme != "git") return std::nullopt;
  // What follows on GitHub is a page, such as tree/main.
  if (host == "github.com" && parts.size() > 3) parts.resize(3);
  return std::string(without_suffix(join(parts, "/")));
}

void refuse_pasted_remote(std::string_view text) {
  const auto slashes = text.find("://");
  const std::string scheme = slashes == text.npos ? "" : to_lower(text.substr(0, slashes));
  if (scheme.empty() && text.find_first_of("/.~\"'") == 0) return;
  const auto place = place_of_remote(scheme, scheme.empty() ? text : text.substr(slashes + 3));
  if (!place) return;
  throw Error(Fault::usage, "That is a git remote, and not a store's URL.",
              fmt::format("To keep locks in that repository, write git+{}://{}.",
                          scheme == "http" ? "http" : "https", printable(shorten(*place, 300))));
}

}  // namespace

bool Repository::is_on_jobs_server() const {
  const auto server = parse_http_url(environment("GITHUB_SERVER_URL").value_or(""));
  return server && server->origin() == url.origin();
}

Repository find_repository(const StoreUrl& url) {
  const std::string form = fmt::format("{}://HOST/OWNER/REPO", url.scheme);
  if (url.authority.find('@') != url.authority.npos) {
    throw Error(Fault::usage, "A git store's URL takes no user name or token, since it is shown in logs.",
                fmt::format("Write {}, and put the token in HOLDFAST_GIT_TOKEN.", form));
  }
  if (url.path.find_first_of("#@") != url.path.npos) {
    throw Error(Fault::usage,
                "A git store's URL names no branch or tag: locks are kept under refs/holdfast/.",
                fmt::format("Write only {}.", form));
  }
  const std::string path = url_escape_path(without_suffix(url.path));
  const auto server = server_of(url);
  if (!server || !is_path_of_a_repository(path) ||
      url.authority.size() + path.size() > longest_repository_url) {
    throw Error(Fault::usage,
                fmt::format("The store {} does not name a server and a repository.",
                            quote(fmt::format("{}://{}/{}", url.scheme, url.authority, url.path))),
                fmt::format("Write {}, and check that any variable in it is set.", form));
  }
  return {.url = {server->scheme, server->host, fmt::format("/{}{}", path, repository_suffix)},
          .label = fmt::format("{}{}/{}", scheme_prefix, server->origin(), path)};
}

std::string expand_store_name(std::string_view text) {
  const std::string name = to_lower(trim(text));
  if (name == "github") return url_of_jobs_repository();
  if (const auto own = environment("GITHUB_REPOSITORY"); own && name == to_lower(*own)) {
    throw Error(Fault::usage, fmt::format("The store {} is not a URL.", quote(trim(text))),
                "For this job's own repository, write `github`.");
  }
  refuse_pasted_remote(trim(text));
  return std::string(text);
}

}  // namespace holdfast::git
