// Run-once with many files, beside `tar | zstd -T0` and `curl` on the same link to the same MinIO.
#include <fmt/core.h>
#include <unistd.h>

#include <list>
#include <set>

#include "bench/figures.h"
#include "support/distant_url.h"
#include "support/dummy_keys.h"
#include "support/minio.h"
#include "support/project_paths.h"

namespace holdfast::testing {

/// Files as npm installs them, in the folder node_modules.
class NpmFiles {
public:
  static constexpr std::size_t all = 50'000;

  explicit NpmFiles(std::size_t count) {
    const char* installed = std::getenv("HOLDFAST_TEST_SAMPLE_FILES");
    BOOST_TEST_REQUIRE(installed != nullptr, "run this by scripts/bench");
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(installed)) {
      if (!entry.is_symlink() && entry.is_regular_file())
        names.insert(entry.path().lexically_relative(installed));
    }
    BOOST_TEST_REQUIRE(names.size() >= all);
    names.erase(std::next(names.begin(), all), names.end());
    for (const std::string& name : typical_part(installed, names, all / count)) {
      const auto copy = folder / "node_modules" / name;
      create_directories(copy.parent_path());
      copy_file(std::filesystem::path(installed) / name, copy);
      bytes += file_size(copy);
    }
  }

  ScratchDir folder;
  std::uint64_t bytes = 0;

private:
  /// The names are dealt out in runs of 100, which keeps the number of files to a folder. A few files are
  /// very large, so the part that is taken is the one whose size is nearest to its due.
  static Words typical_part(const std::filesystem::path& top, const std::set<std::string>& names,
                            std::size_t count) {
    std::vector<std::pair<double, Words>> parts(count);
    double due = 0;
    std::size_t dealt = 0;
    for (const std::string& name : names) {
      auto& [size, part] = parts[dealt++ / 100 % count];
      part.push_back(name);
      size += static_cast<double>(file_size(top / name));
      due += static_cast<double>(file_size(top / name)) / static_cast<double>(count);
    }
    return std::ranges::min(parts, {}, [&](const auto& part) { return std::abs(part.first - due); }).second;
  }
};

struct SharingRivals {
  explicit SharingRivals(std::size_t count) : files(count) {}

  static std::string curl() {
    return fmt::format(
        "curl -fsS --aws-sigv4 aws:amz:{}:s3 --user {}:{} -H x-amz-content-sha256:UNSIGNED-PAYLOAD",
        dummy_region, dummy_access_key, dummy_secret_key);
  }

  /// Whatever the last run wrote is flushed first, so that no run pays for another's.
  static double timed(const Words& command, const ScratchDir& where) {
    sync();
    return milliseconds_taken(
        [&] { BOOST_TEST_REQUIRE(Process(command, {.cwd = where.path()}).wait(10min).exited(0)); });
  }

  Words once(const std::string& endpoint, const char* command) const {
    return {
        holdfast_binary(),      "once", "--store", bucket.store_url_via(endpoint), "--path", "node_modules",
        std::to_string(builds), "--",   command};
  }

  double store(const std::string& endpoint) {
    ++builds;
    return timed(once(endpoint, "true"), files.folder);
  }

  double store_by_peer(const std::string& endpoint) const {
    const std::string script =
        fmt::format("tar -c node_modules | zstd -qfT0 -o {0} && {1} -T {0} {2}/{3}/peer",
                    (temp / "peer").string(), curl(), endpoint, bucket.name());
    return timed({"bash", "-o", "pipefail", "-c", script}, files.folder);
  }

  double restore(const std::string& endpoint) {
    return timed(once(endpoint, "false"), restored.emplace_back());
  }

  double restore_by_peer(const std::string& endpoint) {
    const std::string script =
        fmt::format("{} {}/{}/peer | zstd -d | tar -x", curl(), endpoint, bucket.name());
    return timed({"bash", "-o", "pipefail", "-c", script}, restored.emplace_back());
  }

  void check_latest_copy() const {
    BOOST_TEST(Process({"diff", "-r", files.folder.path(), restored.back().path()}).wait(10min).exited(0));
  }

  double stored_bytes(const std::string& prefix) const {
    std::size_t bytes = 0;
    for (const std::string& key : bucket.list(prefix)) bytes += bucket.get(key).value().size();
    return static_cast<double>(bytes);
  }

  NpmFiles files;
  TestBucket bucket = Minio::shared().new_bucket();
  ScratchDir temp;
  int builds = 0;
  /// They are kept to the end, since a disk is slower for a while after many files were deleted.
  std::list<ScratchDir> restored;
};

void print_beside_peer(const std::string& label, const std::vector<double>& figures, const char* unit,
                       double target) {
  print_figure(label + ": the peer", figures[0], unit);
  print_figure(label + ": Holdfast", figures[1], unit);
  print_against_target(label + ": ratio", figures[1] / figures[0], "times", target);
}

BOOST_AUTO_TEST_SUITE(sharing)

BOOST_AUTO_TEST_CASE(files_on_loopback) {
  SharingRivals all(NpmFiles::all);
  SharingRivals tenth(NpmFiles::all / 10);
  const std::string endpoint = all.bucket.endpoint();
  print_figure("50,000 npm files", static_cast<double>(all.files.bytes) / 1e6, "MB");
  print_figure("5,000 of them", static_cast<double>(tenth.files.bytes) / 1e6, "MB");
  all.store(endpoint);
  all.store_by_peer(endpoint);
  print_beside_peer("Bytes for 50,000 npm files",
                    {all.stored_bytes("peer") / 1e6, all.stored_bytes("1") / 1e6}, "MB", 1.1);

  const auto storing =
      medians_in_turn(7, {[&] { return all.store_by_peer(endpoint); }, [&] { return all.store(endpoint); },
                          [&] { return tenth.store(endpoint); }});
  print_beside_peer("Storing 50,000 on loopback", storing, "ms", 1);
  const auto restoring =
      medians_in_turn(7, {[&] { return all.restore_by_peer(endpoint); },
                          [&] { return all.restore(endpoint); }, [&] { return tenth.restore(endpoint); }});
  all.check_latest_copy();
  print_beside_peer("Restoring 50,000 on loopback", restoring, "ms", 1);
  print_against_target("Ten times the files: storing", storing[1] / storing[2], "times", 12);
  print_against_target("Ten times the files: restoring", restoring[1] / restoring[2], "times", 12);
}

BOOST_AUTO_TEST_CASE(files_at_100_mbit) {
  SharingRivals rivals(NpmFiles::all / 10);
  rivals.store(rivals.bucket.endpoint());
  rivals.store_by_peer(rivals.bucket.endpoint());
  const TcpRelay relay(Minio::shared().port(), {.bytes_a_second = 100'000'000 / 8});
  const auto restoring = medians_in_turn(
      11, {[&] { return rivals.restore_by_peer(relay.url()); }, [&] { return rivals.restore(relay.url()); }});
  rivals.check_latest_copy();
  print_beside_peer("Restoring 5,000 at 100 Mbit/s", restoring, "ms", 1);
}

BOOST_AUTO_TEST_CASE(files_at_a_distance) {
  SharingRivals rivals(NpmFiles::all);
  const TcpRelay relay(Minio::shared().port(), {.round_trip = 20ms, .bytes_a_second = 400'000'000 / 8});
  const auto storing = medians_in_turn(
      5, {[&] { return rivals.store_by_peer(relay.url()); }, [&] { return rivals.store(relay.url()); }});
  print_beside_peer("Storing 50,000 at 400 Mbit/s and 20 ms", storing, "ms", 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
