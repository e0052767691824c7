#include "backends/common/inside/socket_tunnel.hpp"

#include "core/os/sockets.hpp"

namespace train {
namespace {

class SocketTunnel : public Tunnel {
 public:
  explicit SocketTunnel(File socket) : socket_(std::move(socket)) {}

  void write(std::string_view bytes) override { queue_ += bytes; }
  [[nodiscard]] std::size_t queued_bytes() const override { return queue_.size(); }

  bool close_input() override {
    must_end_sending_ = true;
    return true;
  }

  [[nodiscard]] pollfd poll_request() const override {
    const bool has_work = !queue_.empty() || must_end_sending_;
    return {.fd = socket_.descriptor(), .events = static_cast<short>(has_work ? POLLIN | POLLOUT : POLLIN)};
  }

  std::string pump() override {
    send_queue();
    auto received = receive_some(socket_);
    is_closed_ = !received;
    return std::move(received).value_or("");
  }

  [[nodiscard]] bool is_closed() const override { return is_closed_; }

 private:
  void send_queue() {
    try {
      send_some(socket_, queue_);
    } catch (const Error&) {
      // A server may answer and close without reading all of a request. The answer is still there to be read.
      queue_.clear();
    }
    if (!queue_.empty() || !must_end_sending_) return;
    end_sending(socket_);
    must_end_sending_ = false;
  }

  File socket_;
  std::string queue_;
  bool must_end_sending_ = false;
  bool is_closed_ = false;
};

}  // namespace

std::unique_ptr<Tunnel> make_socket_tunnel(File socket) { return std::make_unique<SocketTunnel>(std::move(socket)); }

}  // namespace train
