#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "once/settings.h"
#include "once/transfer/download.h"
#include "once/transfer/upload.h"
#include "run/acquisition.h"

namespace holdfast {

inline constexpr const char* secrets_need_a_store =
    "Pull requests from forks can read the Actions cache and a git store, so to share a secret set `store` "
    "to a private one, such as s3://my-bucket.";

/// Where the winner of one key is decided and its result is kept. Each call retries as it sees fit.
class ResultStore {
public:
  /// The caller is to run the script. On a store it holds a lock meanwhile, which it is to keep and finish.
  struct Win {
    std::optional<Hold> hold;
  };

  /// A win, the answer that makes one needless, or neither in time.
  using Decision = std::variant<Win, Result, NotAcquired>;

  virtual ~ResultStore() = default;

  virtual Decision await_decision(const Events& cancel) = 0;

  // These two are for the winner.
  [[nodiscard]] virtual const Result& claim() const = 0;
  /// It leaves out of `result` whatever the store has no room for, and says so in its `omission`.
  virtual void publish(Result& result, const Audience& audience) = 0;

  /// Whether its owner decides who can read it. Otherwise it gets neither secrets nor stderr.
  [[nodiscard]] virtual bool is_private() const = 0;

  /// The store's folder, if the store is a folder on this machine.
  [[nodiscard]] virtual std::optional<std::string> folder() const = 0;

  /// The most bytes that an encoded result may have.
  [[nodiscard]] virtual std::size_t capacity() const = 0;

  /// Notes in `files` how the archive is laid out. Its size and digest are not known yet.
  virtual void put_files(SharedFiles& files, const Blocks& archive, ProgressMeter& progress) = 0;

  struct FilesAccess {
    /// It is called for each connection.
    std::function<FetchRange()> connect;
    Duration timeout;
  };

  /// This call, or a later fetch, throws `if_gone` if the files have been evicted or deleted.
  virtual FilesAccess find_files(const Result& result, const Error& if_gone, const Pulse& pulse) = 0;

  /// Whether a later attempt has taken the place of a success, or it was pruned. Either removes its files.
  virtual bool has_replaced(const Result& /*success*/) { return false; }

  /// What a person has to delete for the script to run again. It follows "delete ".
  [[nodiscard]] virtual std::string what_keeps_a_success() const = 0;
};

/// Opens the chosen store for run-once, which always locks by the queue protocol.
LockStore open_store_for_once(const std::string& url, const Options& options, const Runtime& runtime);

/// Refuses what the store cannot honour. `store` and `settings` must outlive it.
std::unique_ptr<ResultStore> results_in_store(LockStore& store, const OnceSettings& settings,
                                              AcquisitionHooks hooks);

/// Refuses a key that holds a secret. `on_win` is told the number of the attempt. The first three must
/// outlive it.
std::unique_ptr<ResultStore> results_in_cache(CacheEntries& entries, JobApi& jobs,
                                              const OnceSettings& settings, std::function<void(int)> on_win,
                                              const Runtime& runtime);

}  // namespace holdfast
