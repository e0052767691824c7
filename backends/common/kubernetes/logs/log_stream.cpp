#include "backends/common/kubernetes/logs/log_stream.hpp"

#include <chrono>
#include <utility>

namespace train::k8s {

LogStream::LogStream(StreamGroup& streams, Request request, const Clock& clock, Receiver receiver)
    : clock_(clock), opened_at_(clock.steady_now()), silent_since_(opened_at_) {
  request.on_body = [this, receiver = std::move(receiver)](std::string_view bytes) {
    receiver(bytes);
    restart_silence();
  };
  stream_ = streams.open(request);
}

std::optional<Response> LogStream::response() const { return ended() ? stream_->response() : std::nullopt; }

Milliseconds LogStream::age() const { return std::chrono::floor<Milliseconds>(clock_.steady_now() - opened_at_); }

bool LogStream::stays_silent_for(Milliseconds limit) {
  const bool seemed_silent_before = seemed_silent_;
  seemed_silent_ = clock_.steady_now() - silent_since_ >= limit;
  return seemed_silent_before && seemed_silent_;
}

void LogStream::restart_silence() {
  silent_since_ = clock_.steady_now();
  seemed_silent_ = false;
}

}  // namespace train::k8s
