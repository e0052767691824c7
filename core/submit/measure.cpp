#include "core/submit/measure.hpp"

#include <algorithm>
#include <span>

#include "core/os/parallel.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"

namespace train {
namespace {

constexpr Seconds kTimeToMeasure{20};

void measure_one(ReplicaAccess& access, Measurement& measurement) {
  if (measurement.replica.state != State::running) return;
  try {
    measurement.usage = access.measure(measurement.replica);
  } catch (const Error& error) {
    if (is_signal(error)) throw;
    if (error.kind() != ErrorKind::timed_out) measurement.failure = error;
  }
}

void measure_together(ReplicaAccess& access, std::span<Measurement> batch, const Clock& clock) {
  try {
    const TimeLimit limit(clock, kTimeToMeasure);
    run_in_parallel(batch.size(), batch.size(), [&](std::size_t index) { measure_one(access, batch[index]); });
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timed_out) throw;
  }

  for (auto& measurement : batch) {
    if (measurement.replica.state != State::running || measurement.usage || measurement.failure) continue;
    measurement.failure = Error(ErrorKind::unavailable, "it gave no answer within " + format_duration(kTimeToMeasure));
  }
}

}  // namespace

std::vector<Measurement> measure_replicas(ReplicaAccess& access, const std::vector<ReplicaStatus>& replicas,
                                          const Clock& clock) {
  constexpr std::size_t kBatchSize = 64;
  std::vector<Measurement> measurements;
  measurements.reserve(replicas.size());
  for (const auto& replica : replicas) measurements.push_back({.replica = replica});

  for (std::size_t first = 0; first < measurements.size(); first += kBatchSize) {
    const auto count = std::min(kBatchSize, measurements.size() - first);
    measure_together(access, std::span(measurements).subspan(first, count), clock);
  }
  return measurements;
}

}  // namespace train
