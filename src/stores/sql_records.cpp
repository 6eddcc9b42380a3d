#include "stores/sql_records.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "net/digest.h"

namespace holdfast {
namespace {

constexpr std::size_t rows_a_page = 50;

std::string kind_column(RecordKind kind) { return kind == RecordKind::lock ? "lock" : "result"; }

std::string channel_of(const RecordId& id) {
  return "holdfast_" + to_hex(sha256(kind_column(id.kind) + "/" + id.name)).substr(0, 32);
}

class SqlRecords final : public RecordStore {
public:
  SqlRecords(std::shared_ptr<const SqlServer> server, const Runtime& runtime)
      : server_(std::move(server)), runtime_(runtime) {}

  Snapshot read(const RecordId& id, const Snapshot& known, Deadline deadline) override {
    runtime_.log.debug(fmt::format("Reading {}", locate(id)));
    return connected(deadline, [&] {
      listen_afresh(channel_of(id), deadline);
      return read_row(id, known, deadline);
    });
  }

  WriteResult write(const RecordId& id, std::string_view bytes, const Version& seen,
                    Deadline deadline) override {
    runtime_.log.debug(fmt::format("Writing {}", locate(id)));
    // Random, since a counter would start again when a row is deleted.
    const Version version = runtime_.random.uuid();
    const Statement statement = server_->write_row(
        {kind_column(id.kind), id.name, seen, version, std::string(bytes), channel_of(id)});
    const SqlResult result = connected(deadline, [&] {
      SqlResult first = connection_->run(statement, deadline);
      if (first.outcome != SqlResult::Outcome::no_table || !seen.empty()) return first;
      // If this collides, somebody else has just created it.
      connection_->run(server_->create_table(), deadline);
      return connection_->run(statement, deadline);
    });
    if (result.changed_rows) return {WriteOutcome::applied, version};
    return {WriteOutcome::conflict};
  }

  void for_each(RecordKind kind, Duration each_request,
                const std::function<void(const Snapshot&)>& visit) override {
    const auto page = fmt::format(
        "SELECT {}, version, record, name FROM {} WHERE kind = ? AND name > ? ORDER BY name LIMIT {}",
        fact_columns(*server_), server_->table, rows_a_page);
    for (std::string after;;) {
      const Deadline deadline = runtime_.clock.now() + each_request;
      const SqlResult result =
          connected(deadline, [&] { return connection_->run({page, {kind_column(kind), after}}, deadline); });
      for (const SqlRow& row : result.rows) {
        Snapshot snapshot = snapshot_of(row);
        snapshot.location = locate({kind, row.back()});
        visit(snapshot);
      }
      if (result.rows.size() < rows_a_page) return;
      after = result.rows.back().back();
    }
  }

  [[nodiscard]] std::string locate(const RecordId& id) const override {
    return fmt::format("the {} row {} of the table {} in {}", kind_column(id.kind), quote(id.name),
                       server_->table, server_->label);
  }

  [[nodiscard]] std::size_t capacity() const override { return server_->dialect.record_bytes; }

  std::unique_ptr<Event> watch(const RecordId& id) override {
    if (!can_listen_) return nullptr;
    return std::make_unique<Watch>(*this, channel_of(id));
  }

private:
  class Watch final : public Event {
  public:
    Watch(SqlRecords& store, std::string channel) : store_(store), channel_(std::move(channel)) {
      store_.watched_.insert(channel_);
    }

    bool is_set() override {
      store_.catch_up();
      // Until a read has begun to listen, a change could pass unseen.
      return store_.can_listen_ &&
             (!store_.listening_.contains(channel_) || store_.changed_.contains(channel_));
    }

    [[nodiscard]] std::vector<int> descriptors() const override {
      return store_.connection_ ? store_.connection_->descriptors() : std::vector<int>{};
    }

  private:
    SqlRecords& store_;
    std::string channel_;
  };

  /// After any failure the next attempt has a new connection, which may lead to a new primary.
  template <typename Work>
  auto connected(Deadline deadline, Work work) -> decltype(work()) {
    try {
      catch_up();
      if (!connection_) {
        connection_ = server_->connect(deadline);
        const SqlFacts facts = ask_facts(*server_, *connection_, deadline);
        // Behind a pooler, LISTEN would stay on a session that other clients get.
        can_listen_ = server_->dialect.notifies && connection_->is_direct(facts.session);
      }
      return work();
    } catch (const Error&) {
      disconnect();
      throw;
    }
  }

  void catch_up() {
    if (!connection_) return;
    if (connection_->is_set()) return disconnect();
    for (auto& channel : connection_->take_notifications()) changed_.insert(std::move(channel));
  }

  void disconnect() {
    connection_.reset();
    listening_.clear();
  }

  void listen_afresh(const std::string& channel, Deadline deadline) {
    changed_.erase(channel);
    if (can_listen_ && watched_.contains(channel) && listening_.insert(channel).second)
      connection_->run({"LISTEN " + channel}, deadline);
  }

  Snapshot read_row(const RecordId& id, const Snapshot& known, Deadline deadline) {
    const auto text = fmt::format(
        "SELECT {}, version, CASE WHEN version <> ? THEN record END "
        "FROM (SELECT 1) AS one_row LEFT JOIN {} ON kind = ? AND name = ?",
        fact_columns(*server_), server_->table);
    const SqlResult result =
        connection_->run({text, {known.version, kind_column(id.kind), id.name}}, deadline);
    if (result.outcome == SqlResult::Outcome::no_table)
      return {.now = ask_facts(*server_, *connection_, deadline).now, .resolution = 1us};
    Snapshot snapshot = snapshot_of(result.row());
    if (snapshot.version == known.version) snapshot.bytes = known.bytes;
    return snapshot;
  }

  [[nodiscard]] Snapshot snapshot_of(const SqlRow& row) const {
    const Version& version = row.at(fact_count);
    return {version.empty() ? std::nullopt : std::optional(row.at(fact_count + 1)), version,
            read_facts(*server_, row).now, 1us};
  }

  std::shared_ptr<const SqlServer> server_;
  Runtime runtime_;
  std::unique_ptr<SqlConnection> connection_;
  bool can_listen_ = false;
  std::set<std::string> watched_;
  std::set<std::string> listening_;
  std::set<std::string> changed_;
};

}  // namespace

std::unique_ptr<RecordStore> new_sql_records(std::shared_ptr<const SqlServer> server,
                                             const Runtime& runtime) {
  return std::make_unique<SqlRecords>(std::move(server), runtime);
}

}  // namespace holdfast
