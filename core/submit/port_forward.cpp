#include "core/submit/port_forward.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <list>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>

#include "core/submit/relay.hpp"
#include "core/submit/timers.hpp"

namespace train {
namespace {

// How late the end of the job, or of the forwarding, may be noticed.
constexpr Milliseconds kForwardingTick{200};

// Accepts connections on a thread of its own. Each gets another thread, because opening a tunnel blocks.
class Forwarder {
 public:
  Forwarder(ReplicaAccess& access, ReplicaStatus replica, const std::vector<ForwardedPort>& ports, Context& context)
      : access_(access), ports_(ports), context_(context), replica_(std::move(replica)), acceptor_([this] {
          accept_connections();
        }) {}
  Forwarder(const Forwarder&) = delete;
  Forwarder& operator=(const Forwarder&) = delete;

  ~Forwarder() {
    is_stopping_ = true;
    acceptor_.join();
  }

  // New connections go to the replica as `job` has it.
  void update(const JobStatus& job) {
    const std::scoped_lock lock(mutex_);
    const auto current = std::ranges::find(job.replicas, replica_.replica, &ReplicaStatus::replica);
    if (current != job.replicas.end()) replica_ = *current;
  }

 private:
  void accept_connections() {
    std::vector<pollfd> sockets;
    for (const auto& port : ports_) {
      for (const auto& socket : port.listener.sockets) sockets.push_back({.fd = socket.descriptor(), .events = POLLIN});
    }

    // Destroying one of these waits for its thread.
    std::list<std::future<void>> connections;
    while (!is_stopping_) {
      const bool has_waiting_client = poll(sockets.data(), sockets.size(), kForwardingTick.count()) > 0;
      connections.remove_if([](const auto& ended) { return ended.wait_for(Seconds(0)) == std::future_status::ready; });
      // Descriptors or threads may have run out, until some connection ends.
      if (has_waiting_client && !start_connections(connections)) std::this_thread::sleep_for(kForwardingTick);
    }
  }

  // False if it could start none.
  bool start_connections(std::list<std::future<void>>& connections) {
    const auto earlier_count = connections.size();
    for (const auto& port : ports_) {
      for (const auto& socket : port.listener.sockets) {
        auto client = accept_connection(socket);
        if (!client.is_open()) continue;
        try {
          connections.push_back(
              std::async(std::launch::async, &Forwarder::serve, this, std::move(client), port.remote));
        } catch (const std::system_error&) {
          return false;
        }
      }
    }
    return connections.size() > earlier_count;
  }

  void serve(const File& client, int port) {
    try {
      const auto tunnel = access_.connect(running_replica(), port);
      relay(client, *tunnel, context_.clock, is_stopping_, [&] { forget_failure(port); });
    } catch (const Error& error) {
      if (error.is_from_service() || error.kind() == ErrorKind::io) report_failure(port, error);
    }
  }

  ReplicaStatus running_replica() {
    const std::scoped_lock lock(mutex_);
    if (replica_.state == State::running) return replica_;
    throw Error(ErrorKind::unavailable, fmt::format("{} is not running just now", replica_.replica.name()));
  }

  // A browser tries again and again, so the same failure is reported only once until the port has answered.
  void report_failure(int port, const Error& error) {
    const std::scoped_lock lock(mutex_);
    if (is_stopping_ || last_failures_[port] == error.what()) return;
    last_failures_[port] = error.what();
    context_.reporter.warn(fmt::format("{}; still forwarding", error.what()));
  }

  void forget_failure(int port) {
    const std::scoped_lock lock(mutex_);
    last_failures_.erase(port);
  }

  ReplicaAccess& access_;
  const std::vector<ForwardedPort>& ports_;
  Context& context_;
  std::atomic<bool> is_stopping_ = false;

  std::mutex mutex_;
  ReplicaStatus replica_;
  // By remote port.
  std::map<int, std::string> last_failures_;

  // Last, because it uses all the others as soon as it is made.
  std::thread acceptor_;
};

std::optional<int> to_port(std::string_view text, int lowest) {
  const auto number = std::ranges::all_of(text, is_digit) ? to_integer(text) : std::nullopt;
  if (!number || *number < lowest || *number > UINT16_MAX) return std::nullopt;
  return static_cast<int>(*number);
}

}  // namespace

PortPair parse_port_pair(std::string_view text) {
  const auto [local_text, remote_text] =
      split_once(text, ":").value_or(std::pair(std::string(text), std::string(text)));
  const auto local = to_port(local_text.empty() ? "0" : local_text, 0);
  const auto remote = to_port(remote_text, 1);
  if (local && remote) return {.local = *local, .remote = *remote};
  throw usage_error(fmt::format("expected LOCAL[:REMOTE] with ports from 1 to 65535, found '{}'", text),
                    "write 6006 for the same port here and in the replica, 8080:6006 for another one here, or 0:6006 "
                    "for any that is free");
}

ForwardedPort open_port(const PortPair& pair) {
  auto listener = listen_on_loopback(pair.local);
  if (listener) return {.listener = std::move(*listener), .remote = pair.remote};
  throw Error(ErrorKind::io, fmt::format("port {} is already in use on this machine", pair.local),
              fmt::format("choose another with LOCAL:{0}, or any free one with 0:{0}", pair.remote));
}

std::optional<JobStatus> forward_ports(JobService& service, ReplicaAccess& access, const JobStatus& job,
                                       const ReplicaStatus& replica, const std::vector<ForwardedPort>& ports,
                                       Context& context) {
  constexpr Seconds kPause{1};
  const auto watch = service.watch(job, {}, nullptr);
  Forwarder forwarder(access, replica, ports, context);
  OutageTimer outage(context.clock);
  while (true) {
    try {
      auto current = watch->next(kForwardingTick);
      if (!current || has_ended(current->state)) return current;
      forwarder.update(*current);
      outage.stop();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable || outage.expired()) throw;
      outage.start_with_warning(error, context.reporter);
      context.clock.sleep(kPause);
    }
  }
}

}  // namespace train
