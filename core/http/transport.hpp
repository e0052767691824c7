#pragma once

#include <memory>
#include <optional>

#include "core/base/units.hpp"
#include "core/http/message.hpp"

namespace train {

// A long-lived request. Its body goes to the request's `on_body` during StreamGroup::pump. Destroying it closes it.
class HttpStream {
 public:
  virtual ~HttpStream() = default;

  [[nodiscard]] virtual bool ended() const = 0;
  // Once ended: the reply, or nothing if the connection broke.
  [[nodiscard]] virtual const std::optional<Response>& response() const = 0;
};

// Serves many streams from one thread. It must outlive them.
class StreamGroup {
 public:
  virtual ~StreamGroup() = default;

  virtual std::unique_ptr<HttpStream> open(const Request& request) = 0;
  // Waits up to `timeout` for something to arrive, and delivers it.
  virtual void pump(Milliseconds timeout) = 0;
};

// Moves requests over the network, once each: retries and logins are HttpClient's job. Tests replace it.
class Transport {
 public:
  virtual ~Transport() = default;

  // Returns the reply whatever its status. Throws ConnectionError if none came. Safe to call from any thread.
  virtual Response send(const Request& request) = 0;
  virtual std::unique_ptr<StreamGroup> make_stream_group() = 0;
  // Says that a request with `on_upgrade` to this server will follow, so that its connection can be made meanwhile.
  virtual void expect_upgrade(const Request& /*request*/) {}
};

}  // namespace train
