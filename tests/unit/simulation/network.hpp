#pragma once

#include <memory>
#include <string>

#include "core/http/transport.hpp"
#include "unit/simulation/api_server.hpp"
#include "unit/simulation/faults.hpp"
#include "unit/support/fakes.hpp"
#include "unit/support/sandbox.hpp"

namespace train::simulation {

// The way to an ApiServer, on which the scheduled faults happen. All time passes here, or in the client's sleeps.
class FaultyNetwork : public Transport {
 public:
  // The client's token is in this file of the sandbox.
  static constexpr const char* kTokenFile = "token";

  // The arguments must outlive this.
  FaultyNetwork(ApiServer& server, FakeClock& clock, Dice& dice, const Sandbox& sandbox);

  void begin_command() { faults_.begin_command(); }
  // Each request with its time and fault, for the reader of a failed test.
  [[nodiscard]] const std::string& trace() const { return trace_; }

  Response send(const Request& request) override;
  std::unique_ptr<StreamGroup> make_stream_group() override;

 private:
  class Exchange;
  class Stream;
  class Streams;

  std::shared_ptr<Exchange> begin(const Request& request);
  Reply answer(const Request& request, Fault fault);
  void replace_token();
  void pass_time(Milliseconds duration);

  ApiServer& server_;
  FakeClock& clock_;
  Dice& dice_;
  const Sandbox& sandbox_;
  FaultSchedule faults_;
  int tokens_issued_ = 0;
  std::string token_;
  std::string trace_;
};

}  // namespace train::simulation
