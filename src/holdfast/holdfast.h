// Holdfast as a library. Its locks are the same as those of the CLI and the Actions.
//
//   holdfast::Store store("postgres://app@db/app");
//   if (auto guard = store.lock("migrate", std::chrono::minutes(5))) migrate();
//
// Every member may be called from any thread, and two threads exclude each other as two machines do.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#define HOLDFAST_API __attribute__((visibility("default")))

namespace holdfast {

/// What is thrown. A busy lock is no failure.
class HOLDFAST_API Failure : public std::runtime_error {
public:
  /// The numbers are the CLI's exit codes.
  enum class Kind { usage = 64, unreachable = 69, lost = 76, denied = 77, unusable = 78 };

  Failure(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] Kind kind() const { return kind_; }

private:
  Kind kind_;
};

enum class Severity { debug, info, warning };

struct StoreOptions {
  /// Shown to others. The default is the user's name.
  std::string owner;
  /// For locks that set no `ttl`.
  std::optional<std::chrono::milliseconds> default_ttl;
  /// Gives a name's SQL advisory key, in place of its 32-bit FNV-1a hash. Names with one key are one lock.
  std::function<std::int64_t(const std::string& name)> key_function;
  /// It is called from any thread, one call at a time. It must not call into the library. What it throws is
  /// dropped.
  std::function<void(Severity, const std::string& message)> logger;
};

/// Lets one thread end the waits of others. Its copies all stand for the same cancellation.
class HOLDFAST_API Cancellation {
public:
  Cancellation();
  /// A move copies too, so that none is ever left empty.
  Cancellation(const Cancellation&) = default;
  Cancellation& operator=(const Cancellation&) = default;

  /// Ends every wait that has been given this, or is given it later. It does not wait for them, and leaves
  /// guards as they are. It is not for a signal handler.
  void cancel() const;
  [[nodiscard]] bool cancelled() const;

private:
  friend class Store;
  struct State;

  std::shared_ptr<State> state_;
};

// Programs may list these by position. So a new one goes last, and has a default that spares them a warning.
struct LockOptions {
  /// A fixed end, which `Guard::refresh` moves. With none, the lock is renewed while the guard lives.
  std::optional<std::chrono::milliseconds> ttl;
  /// How long after its last renewal a dead holder's lock frees itself. Without a `ttl`, 60 s by default, or
  /// 3 min on a git store.
  std::optional<std::chrono::milliseconds> lease;
  std::string context;
  std::size_t slots = 1;
  /// Named slots, in place of `slots`.
  std::vector<std::string> pool;
  bool shared = false;
  /// It is called at most once, on the guard's own thread, shortly before anyone else can take the lock. What
  /// it throws is logged.
  std::function<void(const std::string& reason)> on_loss;
  /// Waiters with a higher one go first, and equal ones by arrival. A holder is never interrupted.
  std::int64_t priority = 0;
  /// Once it is cancelled, the call leaves the queue and gives no lock, as if that had stayed busy.
  std::optional<Cancellation> cancellation = std::nullopt;
};

/// One name, or several to be taken all or none.
struct Names {
  // NOLINTBEGIN(google-explicit-constructor): so that a call can take "a" or {"a", "b"}.
  Names(const char* name) : list{name} {}
  Names(std::string name) : list{std::move(name)} {}
  Names(std::initializer_list<std::string> names) : list(names) {}
  Names(std::vector<std::string> names) : list(std::move(names)) {}
  // NOLINTEND(google-explicit-constructor)

  std::vector<std::string> list;
};

/// A lock that is held. A thread of its own renews it. It may outlive its `Store`.
class HOLDFAST_API Guard {
public:
  Guard(Guard&& other) noexcept;
  Guard& operator=(Guard&& other) noexcept;
  /// Releases. A failure to do so is logged, and the lock then frees itself.
  ~Guard();

  /// False once the lock is released, lost, or so near its end that work under it should stop.
  [[nodiscard]] bool held() const;

  /// The fence or slot of the name at `index`, in the order given. Under `protocol=classic` there is no
  /// fence.
  [[nodiscard]] std::optional<std::uint64_t> fence(std::size_t index = 0) const;
  [[nodiscard]] std::string slot(std::size_t index = 0) const;

  /// Renews now, and counts a `ttl` anew. False if the lock is no longer held.
  bool refresh();

  /// True if the lock was held until now. Later calls do nothing, and give false.
  bool release();

private:
  friend class Store;
  class State;
  explicit Guard(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

/// It opens connections as they are needed, and owns them. Copies share them.
class HOLDFAST_API Store {
public:
  /// Checks the URL, and sends nothing.
  explicit Store(const std::string& url, StoreOptions options = {});

  /// Nothing if the lock is busy, also where this very thread holds it.
  [[nodiscard]] std::optional<Guard> try_lock(const Names& names, const LockOptions& options = {}) const;

  /// Nothing if the lock is still busy after `timeout`, or if the wait is cancelled.
  [[nodiscard]] std::optional<Guard> lock(const Names& names, std::chrono::milliseconds timeout,
                                          const LockOptions& options = {}) const;

  /// Runs `work` under the lock, or gives false if it stays busy or the wait is cancelled. Throws `lost` if
  /// the lock ended before `work` did.
  [[nodiscard]] bool with_lock(const Names& names, std::chrono::milliseconds timeout,
                               const std::function<void(Guard&)>& work,
                               const LockOptions& options = {}) const;

private:
  friend class Guard;
  class Connections;

  std::shared_ptr<Connections> connections_;
};

}  // namespace holdfast
