#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/runtime.h"
#include "base/secret.h"
#include "lock/store_parts.h"

namespace holdfast {

/// What is given beside a store's URL.
struct StoreSettings {
  std::optional<std::string> aws_region;
  std::optional<std::string> role_to_assume;
  /// An Action's `github-token`, which is for the job's own server alone.
  Secret github_token;
};

/// Refuses a bad URL, an unknown option or a protocol that the store lacks. It sends nothing to the store.
StoreParts open_store_parts(std::string_view url, const StoreSettings& settings, const Runtime& runtime);

/// The first of `urls` that is the store with this label, or else the label. A label is a URL without its
/// secrets, so this finds them again, and never those of another store.
std::string url_with_label(const std::string& label, const std::vector<std::string>& urls);

std::vector<std::string> known_schemes();

/// The URL that `bucket: B` stands for.
std::string bucket_url(std::string_view bucket);

}  // namespace holdfast
