#include "backends/common/job_dir_probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/os/time_limit.hpp"

namespace train {
namespace {

// A refusal may also mean only that the user may write, but not list.
bool proves_store_unusable(const Error& error) {
  constexpr std::array kSigns{"(HTTP 404)", "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken",
                              "AuthenticationFailed"};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return contains(error.what(), sign); });
}

}  // namespace

void probe_job_dir(Store& store, const Uri& job_dir, Context& context) {
  constexpr Seconds kProbeTimeout{10};
  try {
    const TimeLimit limit(context.clock, time_for(kProbeTimeout));
    // A folder that does not exist, so that the answer is short.
    store.list(job_dir.child(".train/probe").path, /*recursive=*/false, [](const Entry&) {});
  } catch (const Error& error) {
    const bool is_away = error.kind() == ErrorKind::unavailable || error.kind() == ErrorKind::timed_out;
    if (is_away) {
      throw_if_out_of_time();
      context.reporter.warn(fmt::format("the job dir {} was not checked: {}", job_dir.text(), error.what()));
    } else if (error.kind() != ErrorKind::rejected || proves_store_unusable(error)) {
      throw;
    }
  }
}

}  // namespace train
