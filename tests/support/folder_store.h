#pragma once

#include "support/lock_client.h"

namespace holdfast::testing {

/// A fixture: an empty local store, for what does not depend on the kind of store.
struct FolderStore {
  ScratchDir folder;
  std::string url = "file://" + folder.path().string();
  LockClient client{url};
};

}  // namespace holdfast::testing
