#pragma once

#include <cstdint>
#include <optional>

#include "core/base/clock.hpp"
#include "unit/simulation/dice.hpp"

namespace train::simulation {

enum class Fault : std::uint8_t {
  none,
  // The server never sees the request.
  refused,
  // The server acts, and the reply breaks off.
  cut,
  // The server acts, and the reply falls silent on a connection that stays open.
  stall,
  // 401, until the client reads its token again.
  expired_token,
  // 404 from a node that does not know the pod yet.
  not_found,
  // 410, or an ERROR event: the watch's resourceVersion is too old.
  gone,
  too_many_requests,
  // 5xx, before or after the server acts.
  unavailable,
  gateway_timeout,
};

enum class Traffic : std::uint8_t { plain, watch, log };

// Decides which requests fail. The faults always pass in less time than the manual says that train rides out: a few
// in a row at any moment, and one outage of up to 90 seconds while a command waits.
class FaultSchedule {
 public:
  // The arguments must outlive this.
  FaultSchedule(const Clock& clock, Dice& dice);

  void begin_command();
  // For a new request.
  Fault next(Traffic traffic);
  // Whether an outage now cuts or stalls a stream that is open.
  [[nodiscard]] Fault of_open_stream(Traffic traffic) const;

 private:
  struct Outage {
    Time start;
    Time end;
    Fault fault = Fault::none;
    bool only_logs = false;
  };

  Outage plan_outage();
  [[nodiscard]] Fault outage_for(Traffic traffic) const;
  Fault random_fault(Traffic traffic);

  const Clock& clock_;
  Dice& dice_;
  int percent_faulty_;
  // For each kind of Traffic.
  int faults_in_a_row_[3] = {};
  // Planned when the command begins to wait.
  std::optional<Outage> outage_;
};

}  // namespace train::simulation
