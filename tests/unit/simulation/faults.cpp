#include "unit/simulation/faults.hpp"

namespace train::simulation {
namespace {

constexpr int kMaxFaultsInARow = 3;
constexpr Seconds kLongestOutage{90};

}  // namespace

FaultSchedule::FaultSchedule(const Clock& clock, Dice& dice)
    : clock_(clock), dice_(dice), percent_faulty_(dice.one_of({5, 15, 30, 50})) {}

void FaultSchedule::begin_command() { outage_.reset(); }

Fault FaultSchedule::next(Traffic traffic) {
  if (traffic == Traffic::watch && !outage_) outage_ = plan_outage();
  const auto lasting = outage_for(traffic);
  if (lasting != Fault::none) return lasting;

  auto& in_a_row = faults_in_a_row_[static_cast<int>(traffic)];
  if (in_a_row >= kMaxFaultsInARow || !dice_.chance(percent_faulty_)) {
    in_a_row = 0;
    return Fault::none;
  }

  const auto fault = random_fault(traffic);
  // A stall takes long, and a token that has just been renewed does not expire at once.
  const bool ends_the_row = fault == Fault::stall || fault == Fault::expired_token;
  in_a_row = ends_the_row ? kMaxFaultsInARow : in_a_row + 1;
  return fault;
}

Fault FaultSchedule::of_open_stream(Traffic traffic) const {
  const auto fault = outage_for(traffic);
  return fault == Fault::none || fault == Fault::stall ? fault : Fault::cut;
}

FaultSchedule::Outage FaultSchedule::plan_outage() {
  if (!dice_.chance(30)) return {};

  const auto start = clock_.now() + dice_.up_to(Seconds(8));
  const auto end = start + dice_.up_to(dice_.chance(20) ? kLongestOutage : Seconds(10));
  const auto fault =
      dice_.one_of({Fault::refused, Fault::stall, Fault::not_found, Fault::too_many_requests, Fault::unavailable});
  return {.start = start, .end = end, .fault = fault, .only_logs = fault == Fault::not_found || dice_.chance(50)};
}

Fault FaultSchedule::outage_for(Traffic traffic) const {
  if (!outage_ || (outage_->only_logs && traffic != Traffic::log)) return Fault::none;
  const auto now = clock_.now();
  return now >= outage_->start && now < outage_->end ? outage_->fault : Fault::none;
}

Fault FaultSchedule::random_fault(Traffic traffic) {
  if (traffic == Traffic::watch && dice_.chance(25)) return Fault::gone;
  if (traffic == Traffic::log && dice_.chance(15)) return Fault::not_found;
  return dice_.one_of({Fault::refused, Fault::cut, Fault::cut, Fault::stall, Fault::expired_token,
                       Fault::too_many_requests, Fault::unavailable, Fault::gateway_timeout});
}

}  // namespace train::simulation
