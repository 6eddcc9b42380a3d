// Tests at a distance mean something only if the relay does what it says. A loaded machine is only ever
// slower, so times have lower bounds and no upper ones.
#include "support/tcp_relay.h"

#include <sys/socket.h>
#include <boost/test/unit_test.hpp>

#include <array>
#include <thread>

#include "support/eventually.h"

namespace holdfast::testing {

/// Both ends of one connection through a relay.
struct RelayedEnds {
  RelayedEnds(const OpenFd& listener, const TcpRelay& relay)
      : client(connect_to_loopback(relay.port())),
        server(must_succeed(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept")) {}

  OpenFd client;
  OpenFd server;
};

struct RelayedPort {
  RelayedEnds connect() const { return {listener, relay}; }
  std::chrono::steady_clock::duration elapsed() const { return std::chrono::steady_clock::now() - start; }

  ReservedPort port;
  OpenFd listener{port.listen()};
  TcpRelay relay{port.number()};
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

namespace {

void send_to_relay(const OpenFd& end, std::string_view bytes) {
  send(end.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

/// Gives fewer bytes than `size` only after a hang-up.
std::string receive_from_relay(const OpenFd& end, std::size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(std::max<ssize_t>(recv(end.get(), bytes.data(), size, MSG_WAITALL), 0));
  return bytes;
}

/// No part of it repeats, so a block that is lost or out of place shows.
std::string counting_bytes(std::size_t size) {
  std::string bytes;
  for (int number = 0; bytes.size() < size; ++number) bytes += std::to_string(number) + '\0';
  return bytes.substr(0, size);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(tcp_relay, RelayedPort)

BOOST_AUTO_TEST_CASE(each_way_takes_at_least_half_of_the_round_trip) {
  const RelayedEnds ends = connect();
  relay.set(Link{.round_trip = 200ms});
  start = std::chrono::steady_clock::now();
  send_to_relay(ends.client, "ping");
  BOOST_TEST(receive_from_relay(ends.server, 4) == "ping");
  BOOST_TEST((elapsed() >= 100ms));
  send_to_relay(ends.server, "pong");
  BOOST_TEST(receive_from_relay(ends.client, 4) == "pong");
  BOOST_TEST((elapsed() >= 200ms));
  BOOST_TEST(relay.bytes_moved() == 8U);
}

BOOST_AUTO_TEST_CASE(connections_together_move_no_more_than_the_bandwidth) {
  relay.set(Link{.bytes_a_second = 100'000});
  const std::array both{connect(), connect()};
  const std::string bytes = counting_bytes(15'000);
  for (const auto& ends : both) send_to_relay(ends.client, bytes);
  for (const auto& ends : both) BOOST_TEST((receive_from_relay(ends.server, bytes.size()) == bytes));
  BOOST_TEST((elapsed() >= 300ms));
  for (const auto& ends : both) send_to_relay(ends.server, bytes);
  for (const auto& ends : both) BOOST_TEST((receive_from_relay(ends.client, bytes.size()) == bytes));
  BOOST_TEST((elapsed() >= 600ms));
}

BOOST_AUTO_TEST_CASE(a_small_request_does_not_wait_for_the_end_of_a_large_one) {
  relay.set(Link{.bytes_a_second = 100});
  const RelayedEnds large = connect();
  const RelayedEnds small = connect();
  send_to_relay(large.client, counting_bytes(10'000));
  BOOST_TEST(receive_from_relay(large.server, 1) == "0");
  send_to_relay(small.client, "ping");
  BOOST_TEST(receive_from_relay(small.server, 4) == "ping");
  BOOST_TEST(relay.bytes_moved() < 10'000U);
}

BOOST_AUTO_TEST_CASE(every_byte_arrives_in_order_and_then_the_hang_up) {
  relay.set(Link{.round_trip = 80ms});
  // It is more than the relay keeps on the way.
  const std::string bytes = counting_bytes(3 << 20);
  for (const bool from_client : {true, false}) {
    RelayedEnds ends = connect();
    OpenFd& sender = from_client ? ends.client : ends.server;
    const std::jthread sending([&] {
      send_to_relay(sender, bytes);
      sender.reset();
    });
    BOOST_TEST((receive_from_relay(from_client ? ends.server : ends.client, bytes.size() + 1) == bytes));
  }
}

BOOST_AUTO_TEST_CASE(bytes_do_not_overtake_others_when_the_link_gets_shorter) {
  relay.set(Link{.round_trip = 400ms});
  const RelayedEnds ends = connect();
  send_to_relay(ends.client, "first ");
  BOOST_TEST_REQUIRE(eventually([&] { return relay.bytes_moved() > 0; }));
  relay.set(Link{});
  send_to_relay(ends.client, "second");
  BOOST_TEST(receive_from_relay(ends.server, 12) == "first second");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
