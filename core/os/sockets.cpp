#include "core/os/sockets.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "core/base/units.hpp"

namespace train {
namespace {

class LoopbackAddress {
 public:
  LoopbackAddress(int family, int port) : family_(family) {
    const auto network_port = htons(static_cast<std::uint16_t>(port));
    ipv4_.sin_family = AF_INET;
    ipv4_.sin_port = network_port;
    ipv4_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    ipv6_.sin6_family = AF_INET6;
    ipv6_.sin6_port = network_port;
    ipv6_.sin6_addr = in6addr_loopback;
  }

  [[nodiscard]] const sockaddr* data() const {
    return family_ == AF_INET ? reinterpret_cast<const sockaddr*>(&ipv4_) : reinterpret_cast<const sockaddr*>(&ipv6_);
  }
  [[nodiscard]] socklen_t size() const { return family_ == AF_INET ? sizeof(ipv4_) : sizeof(ipv6_); }

 private:
  int family_;
  sockaddr_in ipv4_{};
  sockaddr_in6 ipv6_{};
};

File own_socket(int descriptor) {
  if (descriptor >= 0) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return {descriptor, "a connection"};
}

void turn_on(const File& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.descriptor(), level, option, &on, sizeof(on));
}

void prepare_connection(const File& socket) {
  fcntl(socket.descriptor(), F_SETFL, O_NONBLOCK);
  // What is relayed has been gathered into packets once already.
  turn_on(socket, IPPROTO_TCP, TCP_NODELAY);
}

struct ListenResult {
  File socket;
  // The value of errno, if it failed.
  int failure = 0;
};

ListenResult try_to_listen(int family, int port) {
  auto socket = own_socket(::socket(family, SOCK_STREAM, 0));
  if (!socket.is_open()) return {.failure = errno};
  // Otherwise the port would stay taken for a minute after its last connection.
  turn_on(socket, SOL_SOCKET, SO_REUSEADDR);
  fcntl(socket.descriptor(), F_SETFL, O_NONBLOCK);

  const LoopbackAddress address(family, port);
  if (bind(socket.descriptor(), address.data(), address.size()) != 0) return {.failure = errno};
  if (listen(socket.descriptor(), SOMAXCONN) != 0) return {.failure = errno};
  return {.socket = std::move(socket)};
}

int port_of(const File& ipv4_socket) {
  sockaddr_in address{};
  socklen_t size = sizeof(address);
  getsockname(ipv4_socket.descriptor(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

std::optional<Listener> listen_on_both_addresses(int port) {
  auto ipv4 = try_to_listen(AF_INET, port);
  if (ipv4.failure == EADDRINUSE) return std::nullopt;
  if (ipv4.failure != 0) {
    errno = ipv4.failure;
    throw errno_error(fmt::format("cannot listen on port {}", port));
  }
  Listener listener{.port = port_of(ipv4.socket)};
  listener.sockets.push_back(std::move(ipv4.socket));

  // "localhost" may mean either address, so another program must not have this one.
  auto ipv6 = try_to_listen(AF_INET6, listener.port);
  if (ipv6.failure == EADDRINUSE) return std::nullopt;
  if (ipv6.failure == 0) listener.sockets.push_back(std::move(ipv6.socket));
  return listener;
}

bool would_block() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

std::optional<Listener> listen_on_loopback(int port) {
  // A port that is picked for IPv4 may be taken for IPv6.
  constexpr int kMaxPicks = 10;
  const int attempts = port == 0 ? kMaxPicks : 1;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (auto listener = listen_on_both_addresses(port)) return listener;
  }
  return std::nullopt;
}

File accept_connection(const File& listening_socket) {
  auto socket = own_socket(accept(listening_socket.descriptor(), nullptr, nullptr));
  if (socket.is_open()) prepare_connection(socket);
  return socket;
}

File connect_to_loopback(int port) {
  for (const int family : {AF_INET, AF_INET6}) {
    auto socket = own_socket(::socket(family, SOCK_STREAM, 0));
    if (!socket.is_open() && errno != EAFNOSUPPORT) throw errno_error(fmt::format("cannot connect to port {}", port));

    const LoopbackAddress address(family, port);
    if (!socket.is_open() || connect(socket.descriptor(), address.data(), address.size()) != 0) continue;
    prepare_connection(socket);
    return socket;
  }
  return {};
}

std::optional<std::string> receive_some(const File& socket) {
  std::array<char, 64 * kKiB> buffer;
  const auto count = recv(socket.descriptor(), buffer.data(), buffer.size(), 0);
  if (count > 0) return std::string(buffer.data(), static_cast<std::size_t>(count));
  if (count == 0) return std::nullopt;
  if (would_block()) return "";
  throw errno_error("cannot read from the connection");
}

void send_some(const File& socket, std::string& bytes) {
  if (bytes.empty()) return;
  const auto count = send(socket.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (count < 0 && !would_block()) throw errno_error("cannot write to the connection");
  if (count > 0) bytes.erase(0, static_cast<std::size_t>(count));
}

void end_sending(const File& socket) { shutdown(socket.descriptor(), SHUT_WR); }

}  // namespace train
