#include "stores/sql/shared_connection.h"

namespace holdfast {

SqlConnection& SharedConnection::open(Deadline deadline) {
  catch_up();
  gave_up_place_ = false;
  if (connection_) return *connection_;
  connection_ = server_->connect(deadline);
  pooled_ = !connection_->is_direct(ask_facts(*server_, *connection_, deadline).session);
  // Behind a pooler, LISTEN would stay on a session that other clients get.
  can_listen_ = server_->dialect.notifies && !pooled_;
  return *connection_;
}

void SharedConnection::give_up_place() {
  close();
  gave_up_place_ = true;
}

void SharedConnection::listen_afresh(const std::string& channel, Deadline deadline) {
  notified_.erase(channel);
  if (can_listen_ && listening_.insert(channel).second) connection_->run({"LISTEN " + channel}, deadline);
}

bool SharedConnection::has_news(const std::string& channel) {
  catch_up();
  // Until it has begun to listen, a change could pass unseen.
  return can_listen_ && !gave_up_place_ && (!listening_.contains(channel) || notified_.contains(channel));
}

std::vector<WaitHandle> SharedConnection::handles() const {
  return connection_ ? connection_->handles() : std::vector<WaitHandle>{};
}

void SharedConnection::catch_up() {
  if (!connection_) return;
  if (connection_->is_set()) return close();
  for (auto& channel : connection_->take_notifications()) notified_.insert(std::move(channel));
}

void SharedConnection::close() {
  connection_.reset();
  listening_.clear();
}

}  // namespace holdfast
