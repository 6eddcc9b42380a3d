#include "once/outgoing_archive.h"

#include <fmt/core.h>

#include "base/text.h"
#include "once/files/packing.h"
#include "once/result_store.h"

namespace holdfast {
namespace {

constexpr std::size_t most_named_skips = 5;

auto refuse_secrets(const KnownSecrets& secrets) {
  return
      [&secrets, scanner = SecretScanner(secrets)](const std::string& name, std::string_view bytes) mutable {
        const auto secret = scanner.scan(bytes);
        if (!secret) return;
        throw Error(
            Fault::usage,
            fmt::format("No file was shared, because {} holds {}.", quote(secrets.hide_in(name)), *secret),
            fmt::format("Leave that file out of `path`. {}", secrets_need_a_store));
      };
}

void warn_of_skips(std::vector<std::string> names, const KnownSecrets& secrets, Log& log) {
  if (names.empty()) return;
  const std::size_t unnamed = names.size() - std::min(names.size(), most_named_skips);
  names.resize(names.size() - unnamed);
  for (std::string& name : names) name = quote(secrets.hide_in(name));
  log.warning(
      fmt::format("Left out {}{}: a socket, pipe or device cannot be shared, nor what is in a folder that "
                  "this user may not list.",
                  join(names, ", "), unnamed > 0 ? fmt::format(" and {} more", unnamed) : ""));
}

}  // namespace

OutgoingArchive::OutgoingArchive(const SharedPaths& paths, const KnownSecrets& secrets, bool may_hold_secrets,
                                 const Audience& audience, const Runtime& runtime)
    : runtime_(runtime),
      packing_(
          "Packing the files", [&paths] { return measure_files(paths); }, {audience.draw_live_line}, runtime),
      uploading_(
          "Uploading the files", [this] { return is_packed_ ? std::optional(size()) : std::nullopt; },
          {audience.draw_live_line,
           [this, check_cancelled = audience.check_cancelled] {
             check_cancelled();
             if (!is_packed_) packing_.pulse()();
           }},
          runtime),
      packer_(1, uploading_.pulse(), runtime) {
  packer_.start([this, &paths, &secrets, may_hold_secrets](std::size_t /*place*/, const Pulse& pulse) {
    pack(paths, secrets, may_hold_secrets, pulse);
    is_packed_ = true;
  });
}

void OutgoingArchive::pack(const SharedPaths& paths, const KnownSecrets& secrets, bool may_hold_secrets,
                           const Pulse& pulse) {
  const auto keep = [&](std::string_view bytes) {
    file_.write(size_, bytes);
    digest_.add(bytes);
    size_ += bytes.size();
    packer_.announce();
  };
  const auto advance = [&](std::uint64_t bytes) {
    packing_.add(static_cast<std::int64_t>(bytes));
    pulse();
  };
  std::vector<std::string> skipped;
  PackingListener listener{.on_advance = advance,
                           .on_skipped = [&](const std::string& name) { skipped.push_back(name); }};
  if (!may_hold_secrets) listener.on_bytes = refuse_secrets(secrets);
  try {
    pack_files(paths, keep, listener, runtime_);
  } catch (const Error&) {
    // This may be why a path has matched nothing.
    warn_of_skips(std::move(skipped), secrets, runtime_.log);
    throw;
  }
  warn_of_skips(std::move(skipped), secrets, runtime_.log);
}

std::optional<Source> OutgoingArchive::block(std::size_t number) {
  packer_.wait_until([&] { return is_packed_ || size_ >= (number + 1) * transfer_block_bytes; });
  const auto read = [this](std::uint64_t offset, std::span<char> room) { return file_.read(offset, room); };
  return blocks_of({size_, read})(number);
}

}  // namespace holdfast
