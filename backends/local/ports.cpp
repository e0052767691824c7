#include "backends/local/ports.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "core/base/error.hpp"
#include "core/os/files.hpp"
#include "core/spec/replicas.hpp"

namespace train::local {
namespace {

bool is_free_port(int port) {
  if (port > UINT16_MAX) return false;

  const File listener(socket(AF_INET, SOCK_STREAM, 0), "a socket");
  // A port that an earlier job has just closed counts as free.
  const int enabled = 1;
  setsockopt(listener.descriptor(), SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof enabled);

  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_ANY);
  address.sin_port = htons(static_cast<std::uint16_t>(port));
  return bind(listener.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

std::vector<int> consecutive_ports(int count, int first_port) {
  std::vector<int> ports;
  for (int port = first_port; port < first_port + count; ++port) {
    if (!is_free_port(port)) {
      throw usage_error(fmt::format("--start-port: port {} is not free", port), "leave the flag out to get free ports");
    }
    ports.push_back(port);
  }
  return ports;
}

std::vector<int> random_ports(int count) {
  // Below the range that the kernel gives to outgoing connections, which could take a port before its replica does.
  constexpr int kLowestPort = 10'000;
  constexpr int kHighestPort = 32'000;
  constexpr int kAttemptsPerPort = 100;
  std::uniform_int_distribution<int> any_port(kLowestPort, kHighestPort);
  std::random_device random;

  std::vector<int> ports;
  for (int attempt = 0; attempt < kAttemptsPerPort * count; ++attempt) {
    const int port = any_port(random);
    const bool is_chosen = std::ranges::count(ports, port) > 0;
    if (!is_chosen && is_free_port(port)) ports.push_back(port);
    if (std::ssize(ports) == count) return ports;
  }
  throw errno_error("cannot find a free port");
}

}  // namespace

Addresses choose_addresses(const JobSpec& spec, std::optional<int> first_port) {
  const int replicas = replica_count(spec);
  const int port_count = replicas + 1;  // the last is for the rendezvous
  const auto ports = first_port ? consecutive_ports(port_count, *first_port) : random_ports(port_count);

  Addresses addresses{.hosts = Strings(replicas), .rendezvous_port = std::to_string(ports.back())};
  auto next_port = ports.begin();
  // Ports are handed out in the order of `gcloud ai-platform local train`, which is not rank order.
  for (const auto kind : {RoleKind::chief, RoleKind::ps, RoleKind::worker, RoleKind::evaluator}) {
    for (int index = 0; index < replica_count(spec, kind); ++index) {
      const int rank = first_rank(spec, kind) + index;
      addresses.hosts.at(rank) = fmt::format("127.0.0.1:{}", *next_port);
      ++next_port;
    }
  }
  return addresses;
}

}  // namespace train::local
