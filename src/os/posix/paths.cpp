#include "os/paths.h"

#include "base/error.h"
#include "base/text.h"

namespace holdfast {

std::string with_forward_slashes(std::string path) { return path; }

std::string program_at(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string path_of_file_url(const std::string& authority, const std::string& path) {
  if (!path.empty() && (authority.empty() || to_lower(authority) == "localhost")) return "/" + path;
  throw Error(Fault::usage, "A file store needs the full path of a folder on this machine.",
              "Write three slashes, as in file:///var/lib/locks. In a shell, \"file://$PWD/locks\" works.");
}

std::string name_on_disk(const std::string& name) { return name; }

std::string name_from_disk(const std::string& name) { return name; }

std::string comparable_name(std::string name) { return name; }

std::optional<std::string> why_path_cannot_be_held(std::string_view /*path*/) { return std::nullopt; }

}  // namespace holdfast
