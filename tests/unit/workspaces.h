#pragma once

#include <algorithm>

#include "once/files/packing.h"
#include "once/files/unpacking.h"
#include "support/kept_log.h"
#include "support/process.h"

namespace holdfast::testing {

/// A fixture: files are packed in `source`, and unpacked in the folder `work` of `outer`.
struct Workspaces {
  Workspaces() {
    outer.write("work/kept");
    outer.write("outside/victim", "untouched");
  }

  std::string pack(const std::string& list) {
    std::string archive;
    pack_files(
        SharedPaths(list, source.path()), [&](std::string_view bytes) { archive += bytes; }, {}, log.runtime);
    return archive;
  }

  Unpacked unpack(const std::string& archive, const std::string& list = ".", const Unpacking& how = {}) {
    return unpack_files(source_of(archive), SharedPaths(list, outer / "work"), how, log.runtime);
  }

  /// The archive's names in order, with blanks between them, as GNU tar lists them.
  std::string packed_names(const std::string& list) {
    const Finished tar = run_process({"tar", "--zstd", "--list"}, {.input = pack(list)});
    BOOST_TEST_REQUIRE(tar.exited(0));
    std::string names = tar.out.substr(0, tar.out.size() - 1);
    std::ranges::replace(names, '\n', ' ');
    return names;
  }

  KeptLog log;
  ScratchDir source;
  ScratchDir outer;
};

}  // namespace holdfast::testing
