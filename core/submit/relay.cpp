#include "core/submit/relay.hpp"

#include <array>

#include "core/base/units.hpp"
#include "core/os/sockets.hpp"

namespace train {
namespace {

// One side is not read while this much waits for the other.
constexpr std::size_t kMaxRelayedBytes = 256 * kKiB;
// A client that sends no more may have gone, or may wait for an answer. Where the tunnel cannot pass that on, the
// connection is closed after this much silence.
constexpr Seconds kSilenceAfterInput{10};

class Relay {
 public:
  Relay(const File& client, Tunnel& tunnel, const Clock& clock) : client_(client), tunnel_(tunnel), clock_(clock) {}

  [[nodiscard]] bool has_answer() const { return has_answer_; }

  [[nodiscard]] bool has_ended() const {
    if (client_has_gone_) return true;
    if (!for_client_.empty()) return false;
    return tunnel_.is_closed() || (silence_limit_ && silence_limit_->passed());
  }

  void step() {
    wait();
    if (reads_client()) read_client();
    if (reads_tunnel()) read_tunnel();

    const bool is_busy = !for_client_.empty() || tunnel_.queued_bytes() > 0;
    if (silence_limit_ && is_busy) silence_limit_ = Deadline(clock_, kSilenceAfterInput);
    write_client();
  }

 private:
  [[nodiscard]] bool reads_client() const { return !input_has_ended_ && tunnel_.queued_bytes() < kMaxRelayedBytes; }
  [[nodiscard]] bool reads_tunnel() const { return !tunnel_.is_closed() && for_client_.size() < kMaxRelayedBytes; }

  void wait() const {
    constexpr int kMaxWaitMilliseconds = 200;
    constexpr pollfd kNothing{.fd = -1};
    const auto events = static_cast<short>((reads_client() ? POLLIN : 0) | (for_client_.empty() ? 0 : POLLOUT));
    // Even with no events to wait for, poll() would return at once for a socket that is closed.
    const auto client = events == 0 ? kNothing : pollfd{.fd = client_.descriptor(), .events = events};
    std::array sources{client, reads_tunnel() ? tunnel_.poll_request() : kNothing};
    poll(sources.data(), sources.size(), kMaxWaitMilliseconds);
  }

  void read_client() {
    std::optional<std::string> bytes;
    try {
      bytes = receive_some(client_);
    } catch (const Error&) {
      client_has_gone_ = true;
      return;
    }

    if (!bytes) {
      input_has_ended_ = true;
      if (!tunnel_.close_input()) silence_limit_ = Deadline(clock_, kSilenceAfterInput);
    } else if (!bytes->empty() && !tunnel_.is_closed()) {
      tunnel_.write(*bytes);
    }
  }

  void read_tunnel() {
    for_client_ += tunnel_.pump();
    if (!for_client_.empty()) has_answer_ = true;
  }

  void write_client() {
    try {
      send_some(client_, for_client_);
    } catch (const Error&) {
      client_has_gone_ = true;
    }
  }

  const File& client_;
  Tunnel& tunnel_;
  const Clock& clock_;
  std::string for_client_;
  bool has_answer_ = false;
  bool input_has_ended_ = false;
  bool client_has_gone_ = false;
  std::optional<Deadline> silence_limit_;
};

}  // namespace

void relay(const File& client, Tunnel& tunnel, const Clock& clock, const std::atomic<bool>& is_stopping,
           const std::function<void()>& on_answer) {
  Relay connection(client, tunnel, clock);
  while (!is_stopping && !connection.has_ended()) {
    const bool had_answer = connection.has_answer();
    connection.step();
    if (connection.has_answer() && !had_answer) on_answer();
  }
}

}  // namespace train
