// The Linux binary and the Windows one side by side. scripts/test-windows runs this folder, under wine.
#pragma once

#include "support/lock_client.h"
#include "support/project_paths.h"

namespace holdfast::testing {

/// The Windows binary, pointed at the store of `client`.
inline Words on_windows(const LockClient& client, const Words& arguments) {
  Words command = client.command(arguments);
  command.front() = source_dir() / "tests/windows/holdfast";
  return command;
}

inline Finished try_on_windows(const LockClient& client, const std::string& name) {
  return run_process(on_windows(client, {"run", "-n", name, "--", "work"}), {.env = client.env()});
}

}  // namespace holdfast::testing
