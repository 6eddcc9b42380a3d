#pragma once

#include <optional>
#include <string>

#include "aws/profile_file.h"

namespace holdfast {

/// Without the blanks and line ends that come with a pasted value. Nothing if that leaves it empty.
std::optional<std::string> aws_variable(const std::string& name);

/// With a leading `~/` replaced by the home folder.
std::string expand_home(const std::string& path);

struct AwsProfile {
  std::string name;
  /// Those of its `services` section are included, as in `s3.endpoint_url`.
  ProfileSettings settings;

  [[nodiscard]] std::optional<std::string> get(const std::string& setting) const;
};

/// The shared config and credentials files, as they are at construction. A missing one is empty.
class AwsProfiles {
public:
  AwsProfiles();

  /// The one that AWS_PROFILE names, else `default`. It has no settings if it does not exist.
  [[nodiscard]] AwsProfile selected() const;

  /// Throws if it does not exist. `named_by` is the variable or setting that asked for it.
  [[nodiscard]] AwsProfile require(const std::string& name, const std::string& named_by) const;

  /// Throws if a variable names a profile or a file that does not exist.
  void require_what_is_named() const;

private:
  struct File {
    File(const char* variable_name, const char* usual_path);

    std::string variable;
    std::string path;
    bool exists = false;
    ProfileSections sections;
  };

  [[nodiscard]] std::optional<AwsProfile> find(const std::string& name) const;

  File config_{"AWS_CONFIG_FILE", "~/.aws/config"};
  File credentials_{"AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"};
};

}  // namespace holdfast
