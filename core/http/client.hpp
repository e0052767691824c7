#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/clock.hpp"
#include "core/base/error.hpp"
#include "core/base/reporter.hpp"
#include "core/base/text.hpp"
#include "core/document/value.hpp"
#include "core/http/transport.hpp"

namespace train {

// Signs each attempt of a request.
class Authorizer {
 public:
  virtual ~Authorizer() = default;
  virtual void authorize(Request& request) = 0;
  // Called after a 401. Drops the cached credentials, and returns whether new ones may do better.
  virtual bool renew() { return false; }
};

// Sends requests, and retries them where that is safe. Safe to share between threads.
class HttpClient {
 public:
  // The status that a reply stands for, for a service that reports some transient failures only in the body.
  using StatusOf = int (*)(const Request& request, const Response& response);

  // All three must outlive this.
  HttpClient(Transport& transport, Clock& clock, Reporter& reporter);

  // Retries transient failures, then returns the last reply whatever its status. Throws ConnectionError if none came.
  Response send(const Request& request, Authorizer* authorizer = nullptr, StatusOf status_of = nullptr);
  // For long-lived requests, which their owner reopens when they break.
  std::unique_ptr<StreamGroup> make_stream_group() { return transport_.make_stream_group(); }
  // See Transport::expect_upgrade.
  void expect_upgrade(Request request, Authorizer& authorizer) {
    authorizer.authorize(request);
    transport_.expect_upgrade(request);
  }

  // How long requests have been sent without any reply. Zero if the last one was answered.
  [[nodiscard]] Milliseconds time_without_reply() const;

  // Signatures and tokens are dated by the clock that times the retries.
  [[nodiscard]] Clock& clock() const { return clock_; }

 private:
  Response send_once(const Request& request);

  Transport& transport_;
  Clock& clock_;
  Reporter& reporter_;
  mutable std::mutex mutex_;
  std::optional<Clock::Instant> first_unanswered_;
};

}  // namespace train
