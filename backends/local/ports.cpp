#include "backends/local/ports.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <random>

#include "core/os/files.hpp"
#include "core/spec/replicas.hpp"

namespace train::local {
namespace {

bool is_free(int port) {
  const File listener(socket(AF_INET, SOCK_STREAM, 0), "a socket");
  const int yes = 1;
  setsockopt(listener.descriptor(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_ANY);
  address.sin_port = htons(static_cast<std::uint16_t>(port));
  return bind(listener.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

std::vector<int> choose_ports(int count, int first_port) {
  // Below the range that the kernel gives to outgoing connections, which could take a port before its replica does.
  std::uniform_int_distribution<int> any_port(10'000, 32'000);
  std::random_device random;
  std::vector<int> ports;
  for (int tries = 0; std::ssize(ports) < count; ++tries) {
    const int port = first_port > 0 ? first_port + tries : any_port(random);
    if (port <= UINT16_MAX && std::ranges::count(ports, port) == 0 && is_free(port)) {
      ports.push_back(port);
    } else if (first_port > 0) {
      throw usage_error(fmt::format("--start-port: port {} is not free", port), "leave the flag out to get free ports");
    } else if (tries > 100 * count) {
      throw errno_error("cannot find a free port");
    }
  }
  return ports;
}

}  // namespace

Addresses choose_addresses(const JobSpec& spec, int first_port) {
  const auto ports = choose_ports(replica_count(spec) + 1, first_port);
  Addresses addresses{.hosts = Strings(ports.size() - 1), .rendezvous_port = std::to_string(ports.back())};
  auto port = ports.begin();
  // The order of `gcloud ai-platform local train`.
  for (const auto kind : {RoleKind::chief, RoleKind::ps, RoleKind::worker, RoleKind::evaluator}) {
    for (int index = 0; index < replica_count(spec, kind); ++index) {
      addresses.hosts.at(first_rank(spec, kind) + index) = fmt::format("127.0.0.1:{}", *port++);
    }
  }
  return addresses;
}

}  // namespace train::local
