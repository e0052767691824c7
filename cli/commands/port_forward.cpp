#include "core/submit/port_forward.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/replica_choice.hpp"
#include "cli/flags/common_flags.hpp"

namespace train::cli {
namespace {

std::vector<PortPair> read_port_pairs(const Invocation& invocation) {
  std::vector<PortPair> pairs;
  for (const auto& word : std::span(invocation.operands).subspan(1)) {
    const auto pair = parse_port_pair(word);
    if (pair.local != 0 && std::ranges::count(pairs, pair.local, &PortPair::local) > 0) {
      throw usage_error(fmt::format("the local port {} is given twice", pair.local));
    }
    pairs.push_back(pair);
  }
  return pairs;
}

// For a replica whose ports are this machine's. Returns the pairs that still have to be forwarded.
std::vector<PortPair> without_own_ports(std::vector<PortPair> pairs, const Replica& replica, Terminal& terminal) {
  const auto is_own = [](const PortPair& pair) { return pair.local == pair.remote; };
  for (const auto& pair : pairs) {
    if (!is_own(pair) && std::ranges::count(pairs, pair.local, &PortPair::remote) > 0) {
      throw usage_error(fmt::format("port {} cannot be both LOCAL and REMOTE, because {} runs on this machine",
                                    pair.local, replica.name()));
    }
  }

  for (const auto& pair : pairs) {
    if (!is_own(pair)) continue;
    terminal.print(fmt::format("http://127.0.0.1:{} needs no forwarding, because {} runs on this machine\n", pair.local,
                               replica.name()));
  }
  std::erase_if(pairs, is_own);
  return pairs;
}

void run_port_forward(Invocation& invocation) {
  auto& terminal = invocation.terminal;
  // A target's --format is meant for other commands.
  if (invocation.command_line.has(kFormat)) throw usage_error("`train port-forward` takes no --format");
  auto pairs = read_port_pairs(invocation);
  require_replica_access(invocation, "port-forward");
  auto session = open_session(invocation);
  const auto job = require_job(invocation, session, invocation.operands[0]);
  const auto access = open_replicas(invocation, session, job);
  const auto replica = chosen_running_replica(invocation, job);

  if (access->shares_our_ports()) pairs = without_own_ports(std::move(pairs), replica.replica, terminal);
  if (pairs.empty()) return;
  access->check_may_connect(replica);

  std::vector<ForwardedPort> ports;
  ports.reserve(pairs.size());
  for (const auto& pair : pairs) ports.push_back(open_port(pair));
  for (const auto& port : ports) {
    terminal.print(fmt::format("forwarding http://127.0.0.1:{} to port {} of {}\n", port.listener.port, port.remote,
                               replica.replica.name()));
  }
  terminal.note("Ctrl-C stops the forwarding, and leaves the job running");

  const auto ended = forward_ports(session.service(), *access, job, replica, ports, session.context());
  terminal.note(ended ? fmt::format("job {} has ended as {}", job.name, name_of(ended->state))
                      : fmt::format("job {} was deleted", job.name));
}

constexpr std::string_view kPortForwardExamples = R"(
# The chief's TensorBoard, at http://127.0.0.1:6006
train port-forward od_01 6006

# A worker's port 5678 on 15678, and its 8888 on any free port
train port-forward od_01 15678:5678 0:8888 --replica worker-1)";

}  // namespace

Command port_forward_command() {
  return {.name = "port-forward",
          .summary = "Reach a port of the chief, or another replica, from this machine",
          .examples = kPortForwardExamples,
          .operands = {{"NAME", Operand::Kind::job},
                       {.name = "LOCAL[:REMOTE]", .kind = Operand::Kind::port, .repeats = true}},
          .flags = concatenate({connection_flags(), {&kChosenReplicas}}),
          .prints_records = false,
          .run = run_port_forward};
}

}  // namespace train::cli
