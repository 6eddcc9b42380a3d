// libFuzzer's entry points, for scripts/fuzz. It ignores arguments that start with two dashes, so those are
// ours:
//   fuzzer --examples=FOLDER    writes FOLDER/PARSER/example-N for every parser
//   fuzzer --parser=NAME ...    fuzzes that one
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "fuzz/parsers.h"

namespace holdfast::testing {
namespace {

const Parser* fuzzed_parser = nullptr;

void write_examples(const std::filesystem::path& folder) {
  for (const Parser& parser : parsers()) {
    create_directories(folder / parser.name);
    for (int number = 0; const auto& example : parser.examples)
      std::ofstream(folder / parser.name / ("example-" + std::to_string(++number))) << example;
  }
}

void obey_first_argument(const std::string& argument) {
  if (constexpr std::string_view flag = "--examples="; argument.starts_with(flag)) {
    write_examples(argument.substr(flag.size()));
    std::exit(EXIT_SUCCESS);
  }
  for (const Parser& parser : parsers()) {
    if (argument == "--parser=" + parser.name) fuzzed_parser = &parser;
  }
  if (fuzzed_parser != nullptr) return;
  std::cerr << "Start with --examples=FOLDER, or with --parser=NAME from tests/fuzz/*parsers.cpp.\n";
  std::exit(EXIT_FAILURE);
}

}  // namespace
}  // namespace holdfast::testing

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  holdfast::testing::obey_first_argument(*argc > 1 ? (*argv)[1] : "");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  holdfast::testing::fuzzed_parser->check({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
