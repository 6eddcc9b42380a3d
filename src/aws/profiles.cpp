#include "aws/profiles.h"

#include <fmt/core.h>

#include <filesystem>
#include <tuple>

#include "base/text.h"
#include "os/small_file.h"
#include "os/system.h"

namespace holdfast {
namespace {

const char* profile_variable() { return aws_variable("AWS_PROFILE") ? "AWS_PROFILE" : "AWS_DEFAULT_PROFILE"; }

bool is_existing_path(const std::string& path) {
  std::error_code failure;
  return std::filesystem::exists(path, failure);
}

/// Copies the settings of the section `header` over `settings`. Returns false if there is no such section.
bool overlay_section(ProfileSettings& settings, const ProfileSections& sections, const std::string& header) {
  const auto section = sections.find(header);
  if (section == sections.end()) return false;
  // A new key must not be used with the secret or the token of the key that it replaces.
  if (section->second.contains("aws_access_key_id")) {
    for (const char* part : {"aws_secret_access_key", "aws_session_token", "aws_security_token"})
      settings.erase(part);
  }
  for (const auto& [name, value] : section->second) settings[name] = value;
  return true;
}

}  // namespace

std::optional<std::string> aws_variable(const std::string& name) {
  const std::string value(trim(environment(name).value_or("")));
  return value.empty() ? std::nullopt : std::optional(value);
}

std::string expand_home(const std::string& path) {
  const auto home = environment("HOME");
  return home && path.starts_with("~/") ? *home + path.substr(1) : path;
}

std::optional<std::string> AwsProfile::get(const std::string& setting) const {
  const auto found = settings.find(setting);
  return found == settings.end() ? std::nullopt : std::optional(found->second);
}

AwsProfiles::File::File(const char* variable_name, const char* usual_path)
    : variable(variable_name),
      path(expand_home(aws_variable(variable).value_or(usual_path))),
      exists(is_existing_path(path)) {
  if (!exists) return;
  const auto fix = fmt::format("Make it readable, or name another file in {}.", variable);
  sections = parse_profile_file(read_small_file(path, Fault::denied, fix), path);
}

AwsProfiles::AwsProfiles() = default;

AwsProfile AwsProfiles::selected() const {
  const auto name = aws_variable(profile_variable()).value_or("default");
  return find(name).value_or(AwsProfile{name});
}

AwsProfile AwsProfiles::require(const std::string& name, const std::string& named_by) const {
  if (auto profile = find(name)) return std::move(*profile);
  throw Error(Fault::denied,
              fmt::format("{} names the AWS profile {}, which does not exist.", named_by, quote(name)),
              printable(fmt::format("It needs a section [profile {0}] in {1}, or [{0}] in {2}.", name,
                                    config_.path, credentials_.path)));
}

void AwsProfiles::require_what_is_named() const {
  for (const File* file : {&config_, &credentials_}) {
    if (file->exists || !aws_variable(file->variable)) continue;
    throw Error(Fault::denied,
                fmt::format("{} names {}, which does not exist.", file->variable, quote(file->path)),
                "Correct it, or set it to /dev/null to do without that file.");
  }
  if (const auto name = aws_variable(profile_variable())) std::ignore = require(*name, profile_variable());
}

std::optional<AwsProfile> AwsProfiles::find(const std::string& name) const {
  AwsProfile profile{name};
  bool found = name == "default" && overlay_section(profile.settings, config_.sections, name);
  found |= overlay_section(profile.settings, config_.sections, "profile " + name);
  found |= overlay_section(profile.settings, credentials_.sections, name);
  if (const auto services = profile.get("services"))
    overlay_section(profile.settings, config_.sections, "services " + *services);
  return found ? std::optional(profile) : std::nullopt;
}

}  // namespace holdfast
