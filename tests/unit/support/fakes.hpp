#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "core/backend/context.hpp"

// Stand-ins for the world outside: time, the network and the terminal.
namespace train {

// Starts at 2026-01-01T00:00:00Z, and moves only when it is slept on or advanced.
class FakeClock : public Clock {
 public:
  [[nodiscard]] Time now() const override;
  [[nodiscard]] Instant steady_now() const override { return Instant(elapsed_); }
  void sleep(Milliseconds duration) override;

  // Time that passes without anyone sleeping, as during a slow request.
  void advance(Milliseconds duration) { elapsed_ += duration; }
  [[nodiscard]] Milliseconds slept() const { return slept_; }
  [[nodiscard]] Milliseconds elapsed() const { return elapsed_; }

 private:
  Milliseconds elapsed_{0};
  Milliseconds slept_{0};
};

// A request as it was sent, with a body of its own.
struct SentRequest {
  std::string method;
  std::string url;
  StringMap headers;
  std::string body;
};

// Answers requests from a script. A request that the script does not expect throws, and so fails the test.
class FakeTransport : public Transport {
 public:
  using Handler = std::function<Response(const SentRequest&)>;

  // A long-lived request, which the test feeds and ends. What it is given arrives at the next `pump`.
  struct Stream {
    SentRequest request;
    std::string pending_bytes;
    // Set these to end it. With no response, the connection broke.
    bool ending = false;
    std::optional<Response> response;
    // Whether the client has let go of it.
    bool closed = false;
  };

  explicit FakeTransport(const std::vector<Response>& replies = {});

  // Each of these adds one step to the script.
  void reply(Response response);
  void reply_json(const Value& body, int status = 200);
  void fail(ConnectionError::Stage stage);
  // Answers every request that comes after the script's last step.
  void otherwise(Handler handler) { fallback_ = std::move(handler); }

  [[nodiscard]] const std::vector<SentRequest>& requests() const { return requests_; }
  [[nodiscard]] std::size_t unused_replies() const { return script_.size(); }
  // In the order in which they were opened.
  [[nodiscard]] const std::vector<std::shared_ptr<Stream>>& streams() const { return streams_; }

  Response send(const Request& request) override;
  std::unique_ptr<StreamGroup> make_stream_group() override;

 private:
  std::mutex mutex_;
  std::deque<Handler> script_;
  Handler fallback_;
  std::vector<SentRequest> requests_;
  std::vector<std::shared_ptr<Stream>> streams_;
};

// Keeps the notes and warnings that the user would read.
struct Recorder : Reporter {
  void debug(std::string_view) override {}
  void note(std::string_view message) override { lines.emplace_back(message); }
  void warn(std::string_view message) override { lines.emplace_back(message); }

  Strings lines;
};

// A Context on the fakes above.
struct FakeWorld {
  FakeTransport transport;
  FakeClock clock;
  Recorder reporter;
  Context context{transport, clock, reporter};
};

}  // namespace train
