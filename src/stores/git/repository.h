// Which repository a store's URL names.
#pragma once

#include <string>
#include <string_view>

#include "net/url.h"
#include "stores/store_url.h"

namespace holdfast::git {

struct Repository {
  /// Its path ends in `.git`, without which some hosts do not answer git.
  HttpUrl url;
  /// The store's URL.
  std::string label;

  /// The URL to give to the `git` program.
  [[nodiscard]] std::string remote() const { return url.origin() + url.path; }
  /// Whether this is a workflow's job, and the repository is on the server that runs it.
  [[nodiscard]] bool is_on_jobs_server() const;
};

/// Throws a usage error for a URL that names none, or that holds a login.
Repository find_repository(const StoreUrl& url);

/// Gives the URL that `github` stands for, and any other store as it is. A remote as git takes it is refused
/// with the store's URL for it.
std::string expand_store_name(std::string_view text);

}  // namespace holdfast::git
