#include "backends/common/kubernetes/inside/pod_access.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/common/kubernetes/client/pod_streams.hpp"
#include "backends/common/kubernetes/inside/exec.hpp"
#include "backends/common/kubernetes/inside/usage.hpp"

namespace train::k8s {
namespace {

// A WebSocket is opened with a GET, and newer servers also ask for the permission that kubectl's POST needs.
[[noreturn]] void throw_with_permission_hint(const ApiError& error, std::string_view resource) {
  if (error.status() != 403 || !contains(error.what(), resource)) throw ApiError(error);
  throw Error(error.kind(), error.what(), fmt::format("your Role needs the verbs get and create on {}", resource));
}

class PodTunnel : public Tunnel {
 public:
  PodTunnel(Api& api, const ReplicaStatus& replica, int port)
      : replica_(replica.replica),
        port_(port),
        stream_(api, replica.native_id, port, [this](std::string_view bytes) { received_ += bytes; }) {}

  void write(std::string_view bytes) override { stream_.write(bytes); }
  [[nodiscard]] std::size_t queued_bytes() const override { return stream_.queued_bytes(); }
  bool close_input() override { return false; }
  [[nodiscard]] pollfd poll_request() const override { return stream_.poll_request(); }
  [[nodiscard]] bool is_closed() const override { return stream_.is_closed() || is_broken_; }

  std::string pump() override {
    try {
      stream_.pump();
    } catch (const ConnectionError&) {
      // The server may drop the connection after its last bytes, which the client must still get.
      if (!has_answered_ && received_.empty() && stream_.failure().empty()) throw;
      is_broken_ = true;
    }
    if (!received_.empty()) has_answered_ = true;

    // After an answer, the node also reports the ordinary ways in which a connection ends.
    const auto& failure = stream_.failure();
    if (!has_answered_ && !failure.empty()) throw_unreachable(failure);

    auto bytes = std::move(received_);
    received_.clear();
    return bytes;
  }

 private:
  [[noreturn]] void throw_unreachable(const std::string& failure) const {
    if (contains(lower(failure), "connection refused")) throw NothingListens(replica_, port_);
    throw Error(ErrorKind::unavailable, fmt::format("cannot reach port {} of {}: {}", port_, replica_.name(), failure));
  }

  Replica replica_;
  int port_;
  std::string received_;
  bool has_answered_ = false;
  bool is_broken_ = false;
  PortTunnel stream_;
};

class PodAccess : public ReplicaAccess {
 public:
  PodAccess(Api& api, const List& known_pods) : api_(api) {
    for (const auto& pod : known_pods) known_containers_.push_back(program_container_of(pod));
  }

  int run(const ReplicaStatus& replica, const ReplicaCommand& command) override {
    try {
      return run_beside_program(api_, replica.replica, container_of(replica), command);
    } catch (const ApiError& error) {
      throw_with_permission_hint(error, "pods/exec");
    }
  }

  void check_may_connect(const ReplicaStatus& replica) override {
    // The server checks permissions before it refuses a request that asks for no WebSocket.
    const auto response = api_.send({.url = api_.path(kPod, replica.native_id) + "/portforward", .repeatable = false});
    if (response.status != 403) return;
    throw_with_permission_hint(api_.error(response, "forward a port of the pod " + replica.native_id),
                               "pods/portforward");
  }

  std::unique_ptr<Tunnel> connect(const ReplicaStatus& replica, int port) override {
    return std::make_unique<PodTunnel>(api_, replica, port);
  }

  ReplicaUsage measure(const ReplicaStatus& replica) override {
    try {
      return measure_container(api_, container_of(replica));
    } catch (const ApiError& error) {
      throw_with_permission_hint(error, "pods/exec");
    }
  }

 private:
  [[nodiscard]] ProgramContainer container_of(const ReplicaStatus& replica) const {
    const auto known = std::ranges::find(known_containers_, replica.native_id, &ProgramContainer::pod);
    if (known != known_containers_.end()) return *known;

    const auto pod = api_.get(kPod, replica.native_id);
    if (!pod) throw Error(ErrorKind::rejected, fmt::format("the pod of {} is gone", replica.replica.name()));
    return program_container_of(*pod);
  }

  Api& api_;
  std::vector<ProgramContainer> known_containers_;
};

}  // namespace

std::unique_ptr<ReplicaAccess> make_pod_access(Api& api, const List& known_pods) {
  return std::make_unique<PodAccess>(api, known_pods);
}

}  // namespace train::k8s
