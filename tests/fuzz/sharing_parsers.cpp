// What run-once reads: results, archives, patterns, and streams with masks.
#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "fuzz/expect.h"
#include "fuzz/parsers.h"
#include "github/actions_log.h"
#include "once/files/packing.h"
#include "once/files/unpacking.h"
#include "once/result_format.h"
#include "support/kept_log.h"
#include "support/scratch_dir.h"

namespace holdfast::testing {
namespace {

bool check_result(std::string_view input) {
  const auto classic = decode_classic_result(input, "refs/heads/main");
  const auto reused = classic ? classic->success : std::nullopt;
  expect(!reused || reused->exit_code == 0, "only a success of the old Action is reused");
  const Result result = reused ? *reused : decode_entry(source_of(std::string(input)), "deploy@result");
  const std::string bytes = encode_result(result);
  expect(encode_result(read_back([&] { return decode_result(bytes, "deploy@result"); })) == bytes,
         "a result reads back the same");
  if (const auto& files = result.files)
    expect(files->size / files->block_size.value_or(UINT64_MAX) <= 10'240, "an archive has few blocks");
  return true;
}

/// It gives a few bytes at a time, so that every kind of thing is split somewhere.
Source in_small_parts(std::string bytes) {
  const Source whole = source_of(std::move(bytes));
  return {whole.size, [whole](std::uint64_t offset, std::span<char> room) {
            return whole.read(offset, room.first(std::min<std::size_t>(room.size(), 1 + offset % 5)));
          }};
}

bool check_stdout(std::string_view input) {
  Result result{.state = Result::State::finished, .output = in_small_parts(std::string(input))};
  const auto output_of = [](const Source& entry) {
    return bytes_of(read_back([&] { return decode_entry(entry, "an entry"); }).output);
  };
  expect(output_of(encode_entry(result)) == input, "any stdout reads back the same");
  const auto copy = decode_classic_result(bytes_of(encode_classic_result(result, "ref", SIZE_MAX)), "ref");
  expect(copy && copy->success && bytes_of(copy->success->output) == input, "its copy has the same stdout");
  const std::string lengthened = std::string(input) + std::string(70'000, '\0');
  result.output = source_of(lengthened);
  expect(output_of(encode_entry(result)) == lengthened, "a long stdout reads back the same");

  std::string blanked;
  blank_mask_commands(in_small_parts(std::string(input)), [&](std::string_view bytes) { blanked += bytes; });
  expect(blanked == blank_mask_commands(std::string(input)), "commands are found however they are split");
  CommandDefuser defuser;
  std::string shown;
  copy_stream(in_small_parts(std::string(input)),
              [&](std::string_view bytes) { shown += defuser.add(bytes); });
  expect(shown + defuser.finish() == defuse_commands(input), "commands are defused however they are split");
  return true;
}

std::string masked_one_by_one(std::string_view text, const Masks& masks) {
  std::vector<bool> hidden(text.size());
  for (const std::string& mask : masks) {
    for (auto at = text.find(mask); at != text.npos; at = text.find(mask, at + 1))
      std::fill_n(hidden.begin() + static_cast<std::ptrdiff_t>(at), mask.size(), true);
  }
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!hidden[at]) shown += text[at];
    if (hidden[at] && (at == 0 || !hidden[at - 1])) shown += "***";
  }
  return shown;
}

/// The input is masks with commas between them, a line feed, and the text.
bool check_masks(std::string_view input) {
  const std::string_view first_line = input.substr(0, input.find('\n'));
  const auto list = split_list(first_line, ",");
  const Masks masks(list.begin(), list.end());
  const std::string text(input.substr(first_line.size()));
  Masker masker(masks);
  std::string shown;
  copy_stream(in_small_parts(text), [&](std::string_view bytes) { shown += masker.add(bytes); });
  expect(shown + masker.finish() == masked_one_by_one(text, masks), "one pass hides what many would");

  const KnownSecrets secrets(masks);
  const Masks found = secrets.all_in(in_small_parts(text));
  for (const std::string& mask : masks)
    expect(mask.size() < 3 || found.contains(mask) == (text.find(mask) != text.npos), "each mask is found");
  return true;
}

/// The names that the fuzzed patterns and archives meet.
void plant_sample_files(const ScratchDir& folder) {
  folder.write("work/dist/app.js", "app");
  folder.write("work/dist/lib/.app.map", "map");
  folder.write("work/.git/config");
  create_hard_link(folder / "work/dist/app.js", folder / "work/dist/same.js");
  create_symlink(std::filesystem::path("lib"), folder / "work/dist/link");
}

std::string packed(const SharedPaths& paths, const Runtime& runtime) {
  std::string archive;
  pack_files(paths, [&](std::string_view bytes) { archive += bytes; }, {}, runtime);
  return archive;
}

bool check_patterns(std::string_view input) {
  static const ScratchDir winner;
  if (!winner.has("work")) plant_sample_files(winner);
  // No argument or variable can hold a zero byte.
  const std::string_view list = input.substr(0, input.find('\0'));
  const SharedPaths paths(list, winner / "work");
  const KeptLog log;
  const std::string archive = packed(paths, log.runtime);
  const ScratchDir other;
  create_directory(other / "work");
  const Unpacked unpacked = read_back([&] {
    return unpack_files(source_of(archive), SharedPaths(list, other / "work"), {paths.selection()},
                        log.runtime);
  });
  expect(!unpacked.missing_path, "what the winner shared is enough for a job with the same paths");
  expect(!other.has("work/.git") || list.find(".git") != list.npos,
         "a .git is shared only where it is named");
  return true;
}

/// A changed header would fail its checksum, and so never reach our own code.
std::string with_right_checksums(std::string archive) {
  constexpr std::size_t block = 512;
  constexpr std::size_t checksum = 148;
  for (std::size_t at = 0; at + block <= archive.size(); at += block) {
    if (archive.compare(at + 257, 5, "ustar") != 0) continue;
    archive.replace(at + checksum, 8, 8, ' ');
    unsigned sum = 0;
    for (const unsigned char byte : archive.substr(at, block)) sum += byte;
    archive.replace(at + checksum, 7, fmt::format("{:06o}", sum) + '\0');
  }
  return archive;
}

bool check_archive(std::string_view input) {
  const ScratchDir folder;
  create_directory(folder / "work");
  create_symlink(folder.path(), folder / "work/out");
  const auto count_in = [](const std::filesystem::path& path) {
    return std::distance(std::filesystem::directory_iterator(path), {});
  };
  const KeptLog log;
  try {
    unpack_files(source_of(with_right_checksums(std::string(input))), SharedPaths(".", folder / "work"), {},
                 log.runtime);
  } catch (const Error&) {
    expect(count_in(folder.path()) == 1 && count_in(folder / "work") == 1,
           "a refused archive changes nothing");
    throw;
  }
  expect(count_in(folder.path()) == 1, "nothing is written outside the working directory");
  return true;
}

std::vector<std::string> example_archives() {
  const ScratchDir folder;
  plant_sample_files(folder);
  const KeptLog log;
  const std::string compressed = packed(SharedPaths("dist", folder / "work"), log.runtime);
  const auto header = [](char type, std::string name, std::string target) {
    name.resize(100);
    target.resize(100);
    std::string bytes =
        name + "0000755 0000000 0000000 00000000000 00000000000         " + type + target + "ustar";
    return bytes
        .append(std::string("\0"
                            "00",
                            3))
        .append(512 - bytes.size(), '\0');
  };
  return {compressed, header('5', "out/", "") + header('0', "out/a", "") + header('2', "up", "..") +
                          header('1', "out/./b", "out/a") + std::string(1024, '\0')};
}

constexpr const char* example_result =
    R"({"format":1,"state":"finished","id":"r","time":1700000000000,"exit":0,"output_base64":"AP8=",)"
    R"("winner":{"context":"CI #7","repository":"a/b","run":7,"run_attempt":1,"job":9},"errors":"e",)"
    R"("outputs":{"tag":"v1"},"masks_base64":["c2VjcmV0"],"started":1699999990000,)"
    R"("withheld":true,"files":{"id":"f","paths":["dist"],"size":1024,"sha256":"00"}})";

const std::string example_entry =
    std::string(R"({"format":2,"state":"finished","id":"r","time":1,"exit":0,"output_size":3,)"
                R"("winner":{"run":7,"run_attempt":1,"job":9},)"
                R"("files":{"id":"f","size":9000000,"block_size":8388608,"sha256":"00"}})") +
    '\0' + "a\n\xff";

constexpr const char* example_claim =
    R"({"format":2,"state":"running","id":"r","time":1,"winner":{"run":0,"run_attempt":0,"job":0},)"
    R"("files":{"id":"r","paths":["dist","!**/*.map"],"size":1024,"sha256":"00"}})";

}  // namespace

std::vector<Parser> sharing_parsers() {
  return {{"result",
           check_result,
           {example_result, example_entry, example_claim,
            R"({"v":"run-once-v1","exit":0,"output":"::add-mask::abc\nabc\n"})"}},
          {"stdout",
           check_stdout,
           {" \xc2\xa0::add-mask::é\r\n€ #\xe2\x80\x8b#[add-mask]b\n", "x ##[add-mask]\xf0\x9f\x94\x92"}},
          {"masks", check_masks, {"abc,bcd,b,abab,cabd\nxabcdababab cabcabd", "aaa,aab,aaaa\naaaaaab aab"}},
          {"patterns", check_patterns, {"dist/**\n!**/*.map\n# c\n", "*/l[a-i]*/\n./.git/c?nfig\ndist/*.js"}},
          {"archive", check_archive, example_archives()}};
}

}  // namespace holdfast::testing
