#include "stores/garage.h"

#include <fmt/core.h>

#include "support/dummy_keys.h"
#include "support/text.h"

namespace holdfast::testing {
namespace {

// Garage takes only keys of these shapes.
const std::string garage_key_id = "GK" + std::string(24, '1');
const std::string garage_secret(64, '2');

constexpr const char* garage_configuration = R"(metadata_dir = "{folder}/meta"
data_dir = "{folder}/data"
db_engine = "sqlite"
replication_factor = 1
rpc_bind_addr = "{rpc}"
rpc_public_addr = "{rpc}"
rpc_secret = "{secret}"

[s3_api]
s3_region = "{region}"
api_bind_addr = "{s3}"
)";

}  // namespace

Garage::Garage()
    : server_(configure_server(), {.env = {{"RUST_LOG", "warn"}}},
              [this] { return s3_port_.accepts_connections() && rpc_port_.accepts_connections(); }) {
  const auto node = split(administer({"node", "id", "--quiet"}), '@').at(0);
  administer({"layout", "assign", "--zone", "here", "--capacity", "1G", node});
  administer({"layout", "apply", "--version", "1"});
  administer({"key", "import", "--yes", garage_key_id, garage_secret});
}

Garage& Garage::shared() {
  static Garage garage;
  return garage;
}

LockClient Garage::new_client(const std::string& protocol) {
  const auto bucket = fmt::format("locks-{}", ++buckets_);
  administer({"bucket", "create", bucket});
  administer({"bucket", "allow", "--read", "--write", "--key", garage_key_id, bucket});
  return LockClient(fmt::format("s3://{}?endpoint={}&protocol={}", bucket, s3_port_.url(), protocol),
                    {{"AWS_ACCESS_KEY_ID", garage_key_id}, {"AWS_SECRET_ACCESS_KEY", garage_secret}});
}

Words Garage::command(const Words& arguments) const {
  return concat({"garage", "--config", folder_ / "garage.toml"}, arguments);
}

std::string Garage::administer(const Words& arguments) const {
  const auto result = run_process(command(arguments));
  if (result.exit_code != 0) throw std::runtime_error("garage " + arguments.at(0) + " failed: " + result.err);
  return result.out;
}

Words Garage::configure_server() const {
  folder_.write("garage.toml",
                fmt::format(garage_configuration, fmt::arg("folder", folder_.path().string()),
                            fmt::arg("rpc", rpc_port_.address()), fmt::arg("secret", garage_secret),
                            fmt::arg("region", dummy_region), fmt::arg("s3", s3_port_.address())));
  return command({"server"});
}

}  // namespace holdfast::testing
