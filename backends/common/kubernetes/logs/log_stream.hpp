#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "core/base/clock.hpp"
#include "core/http/transport.hpp"

namespace train::k8s {

// A request on a StreamGroup that knows for how long it has been silent. Destroying it closes it.
class LogStream {
 public:
  using Receiver = std::function<void(std::string_view bytes)>;

  // `streams` and `clock` must outlive this.
  LogStream(StreamGroup& streams, Request request, const Clock& clock, Receiver receiver);
  LogStream(const LogStream&) = delete;
  LogStream& operator=(const LogStream&) = delete;

  [[nodiscard]] bool ended() const { return stream_->ended(); }
  // Nothing unless it has ended with a reply.
  [[nodiscard]] std::optional<Response> response() const;
  [[nodiscard]] Milliseconds age() const;

  // Call it once after each pump. It is true only at the second such call, because the time may have passed while
  // train itself was held up, with bytes waiting.
  bool stays_silent_for(Milliseconds limit);
  void restart_silence();

 private:
  const Clock& clock_;
  Clock::Instant opened_at_;
  Clock::Instant silent_since_;
  bool seemed_silent_ = false;
  std::unique_ptr<HttpStream> stream_;
};

}  // namespace train::k8s
