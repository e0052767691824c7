#pragma once

#include <memory>
#include <optional>

#include "core/base/units.hpp"
#include "core/http/client.hpp"

namespace train {

class Streams;

// A long-lived request. Its body goes to the request's on_body during Streams::pump. Destroying it closes it.
class Stream {
 public:
  // `streams` must outlive this.
  Stream(Streams& streams, const Request& request);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  [[nodiscard]] bool ended() const { return ended_; }
  // Once ended: the reply, or nothing if the connection broke.
  [[nodiscard]] const std::optional<Response>& response() const { return response_; }

 private:
  friend class Streams;
  void* multi_;
  std::unique_ptr<Transfer> transfer_;
  bool ended_ = false;
  std::optional<Response> response_;
};

// Serves many streams from one thread.
class Streams {
 public:
  Streams();
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;
  ~Streams();

  // Waits up to `timeout` for something to arrive, and delivers it.
  void pump(Milliseconds timeout);

 private:
  friend class Stream;
  void* multi_;
};

}  // namespace train
