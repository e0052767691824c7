#include "unit/simulation/network.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>
#include <utility>
#include <vector>

namespace train::simulation {
namespace {

// How long the real transport lets a plain request be silent.
constexpr Seconds kStallLimit{45};
// No schedule's faults last nearly this long.
constexpr Seconds kLongestSimulation{3600};

constexpr std::array kFaultNames{"ok", "refused", "cut", "stall", "401", "404", "410", "429", "5xx", "504"};

Traffic traffic_of(const Request& request) {
  if (contains(request.url, "/log?")) return Traffic::log;
  return contains(request.url, "watch=") ? Traffic::watch : Traffic::plain;
}

}  // namespace

// One request and its reply.
class FaultyNetwork::Exchange {
 public:
  Exchange(const Request& request, Reply reply, Fault fault, FaultyNetwork& network)
      : on_body_(request.on_body), traffic_(traffic_of(request)), reply_(std::move(reply)), network_(network) {
    received_ = {.status = reply_.status, .headers = reply_.headers};
    if (fault == Fault::refused) {
      has_ended_ = true;
    } else if (fault == Fault::cut || fault == Fault::stall) {
      planned_fault_ = fault;
      fault_time_ = network.clock_.now() + network.dice_.up_to(Seconds(network.dice_.one_of({0, 5})));
    }
    was_refused_ = fault == Fault::refused;
  }

  // Delivers what has arrived. Returns whether anything happened.
  bool advance() {
    if (has_ended_ || is_silent_) return false;

    std::string bytes;
    const bool is_last = reply_.read(bytes);
    auto fault = network_.faults_.of_open_stream(traffic_);
    if (fault == Fault::none && (is_last || network_.clock_.now() >= fault_time_)) fault = planned_fault_;

    if (fault != Fault::none) bytes.resize(network_.dice_.between(0, static_cast<int>(bytes.size())));
    deliver(bytes);

    is_silent_ = fault == Fault::stall;
    has_ended_ = fault == Fault::cut || (is_last && !is_silent_);
    if (is_last && fault == Fault::none) response_ = received_;
    return has_ended_ || !bytes.empty();
  }

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] bool was_refused() const { return was_refused_; }
  [[nodiscard]] const std::optional<Response>& response() const { return response_; }

 private:
  // In two pieces, since a network keeps no boundary.
  void deliver(std::string_view bytes) {
    if (!on_body_ || !received_.ok()) {
      received_.body += bytes;
      return;
    }
    const auto split = static_cast<std::size_t>(network_.dice_.between(0, static_cast<int>(bytes.size())));
    for (const auto piece : {bytes.substr(0, split), bytes.substr(split)}) {
      if (!piece.empty()) on_body_(piece);
    }
  }

  std::function<void(std::string_view)> on_body_;
  Traffic traffic_;
  Reply reply_;
  FaultyNetwork& network_;

  // It strikes at its time, or else just before the reply's end.
  Fault planned_fault_ = Fault::none;
  Time fault_time_;

  Response received_;
  std::optional<Response> response_;
  bool was_refused_ = false;
  bool is_silent_ = false;
  bool has_ended_ = false;
};

class FaultyNetwork::Stream : public HttpStream {
 public:
  explicit Stream(std::shared_ptr<Exchange> exchange) : exchange_(std::move(exchange)) {}

  [[nodiscard]] bool ended() const override { return exchange_->has_ended(); }
  [[nodiscard]] const std::optional<Response>& response() const override { return exchange_->response(); }

 private:
  std::shared_ptr<Exchange> exchange_;
};

class FaultyNetwork::Streams : public StreamGroup {
 public:
  explicit Streams(FaultyNetwork& network) : network_(network) {}

  std::unique_ptr<HttpStream> open(const Request& request) override {
    auto exchange = network_.begin(request);
    open_.push_back(exchange);
    return std::make_unique<Stream>(std::move(exchange));
  }

  void pump(Milliseconds timeout) override {
    network_.pass_time(Milliseconds(1));
    if (advance_all()) return;
    network_.pass_time(timeout);
    advance_all();
  }

 private:
  bool advance_all() {
    std::erase_if(open_, [](const auto& exchange) { return exchange.expired(); });
    bool anything_happened = false;
    for (const auto& exchange : open_) {
      if (exchange.lock()->advance()) anything_happened = true;
    }
    return anything_happened;
  }

  FaultyNetwork& network_;
  // The client closes one by letting go of it.
  std::vector<std::weak_ptr<Exchange>> open_;
};

FaultyNetwork::FaultyNetwork(ApiServer& server, FakeClock& clock, Dice& dice, const Sandbox& sandbox)
    : server_(server), clock_(clock), dice_(dice), sandbox_(sandbox), faults_(clock, dice) {
  replace_token();
}

Response FaultyNetwork::send(const Request& request) {
  using Stage = ConnectionError::Stage;
  pass_time(Milliseconds(dice_.between(1, 30)));
  const auto exchange = begin(request);
  if (exchange->was_refused()) throw ConnectionError(Stage::before_sending, "connection refused");

  exchange->advance();
  if (exchange->response()) return *exchange->response();
  if (!exchange->has_ended()) pass_time(kStallLimit);
  throw ConnectionError(Stage::after_sending, "the connection broke");
}

std::unique_ptr<StreamGroup> FaultyNetwork::make_stream_group() { return std::make_unique<Streams>(*this); }

std::shared_ptr<FaultyNetwork::Exchange> FaultyNetwork::begin(const Request& request) {
  const auto fault = faults_.next(traffic_of(request));
  auto reply = answer(request, fault);
  trace_ += fmt::format("{:7} ms {} {}: {} {}\n", clock_.elapsed().count(), request.method, request.url,
                        kFaultNames.at(static_cast<std::size_t>(fault)), reply.status);
  return std::make_shared<Exchange>(request, std::move(reply), fault, *this);
}

Reply FaultyNetwork::answer(const Request& request, Fault fault) {
  if (fault == Fault::expired_token) replace_token();
  if (lookup(request.headers, "authorization") != "Bearer " + token_) return refusal_reply(401, "Unauthorized");

  switch (fault) {
    case Fault::refused: return {.status = 0};
    case Fault::not_found: return refusal_reply(404, "the server could not find the requested resource ( pods/log)");
    case Fault::gone: {
      const auto status = to_json(status_object(410, "too old resource version"));
      if (dice_.chance(50)) return whole_reply(410, status);
      return whole_reply(200, R"({"type":"ERROR","object":)" + status + "}\n");
    }
    case Fault::too_many_requests: {
      auto reply = refusal_reply(429, "Too many requests, please try again later.");
      reply.headers["retry-after"] = std::to_string(dice_.between(1, 3));
      return reply;
    }
    case Fault::unavailable: return whole_reply(dice_.one_of({500, 502, 503}), "<html>upstream is away</html>");
    case Fault::gateway_timeout:
      server_.handle(request);
      return refusal_reply(504, "Timeout: request did not complete within the allotted timeout");
    default: return server_.handle(request);
  }
}

// Every token that a process has read stays registered as a secret, so the same few are used in turn.
void FaultyNetwork::replace_token() {
  constexpr int kTokens = 8;
  token_ = fmt::format("simulated-token-{}", ++tokens_issued_ % kTokens);
  sandbox_.write(kTokenFile, token_);
}

void FaultyNetwork::pass_time(Milliseconds duration) {
  if (clock_.elapsed() > kLongestSimulation) throw std::logic_error("the command never ends");
  // As in the real transport, --timeout ends this early.
  clock_.sleep(duration);
}

}  // namespace train::simulation
