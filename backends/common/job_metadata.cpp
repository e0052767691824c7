#include "backends/common/job_metadata.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/http/url.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

constexpr std::string_view kStart = "train/v1?";
constexpr std::string_view kLabel = "label.";

struct ExitCodes : LogSink {
  void write(const LogLine& line) override {
    // A program's last line may lack its newline.
    const auto at = line.text.rfind(marker);
    const auto code = at == std::string_view::npos ? std::nullopt : to_integer(line.text.substr(at + marker.size()));
    if (code) found[std::string(line.replica)] = static_cast<int>(*code);
  }
  std::string marker = fmt::format("train: {} ", kExitReport);
  std::map<std::string, int> found;
};

}  // namespace

std::string encode_metadata(const Job& job, StringMap more) {
  more.insert({{"name", job.spec.name},
               {"digest", job.identity.digest},
               {"parts", job.identity.parts},
               {"roles", role_layout(job.spec)}});
  for (const auto& [key, value] : job.spec.labels) more[std::string(kLabel) + key] = value;
  Strings pairs;
  for (const auto& [key, value] : more) pairs.push_back(key + "=" + url_encode(value, ":,/"));
  return std::string(kStart) + join(pairs, "&");
}

std::string metadata_value(std::string_view marks, const std::string& key) {
  return marks.starts_with(kStart) ? lookup(decode_query(marks.substr(kStart.size())), key) : "";
}

std::optional<JobStatus> status_from_metadata(std::string_view marks) {
  if (!marks.starts_with(kStart)) return std::nullopt;
  const auto fields = decode_query(marks.substr(kStart.size()));
  JobStatus status{.name = lookup(fields, "name"), .identity = {lookup(fields, "digest"), lookup(fields, "parts")}};
  for (const auto& replica : replicas_of_layout(lookup(fields, "roles"))) status.replicas.push_back({replica});
  for (const auto& [key, value] : fields) {
    if (key.starts_with(kLabel)) status.labels[key.substr(kLabel.size())] = value;
  }
  return status;
}

void settle_replicas(JobStatus& status) {
  for (auto& replica : status.replicas) {
    const bool alone = status.replicas.size() == 1;
    const bool stopped = (status.state == State::failed && !alone) ||
                         (status.state == State::succeeded && replica.replica.role == RoleKind::ps);
    replica.state = stopped ? State::cancelled : status.state;
  }
  if (status.state == State::succeeded && !status.replicas.empty()) status.replicas[0].exit_code = 0;
}

void blame_by_logs(JobStatus& status, const std::function<std::unique_ptr<LogReader>()>& open_logs) {
  if (status.state != State::failed) return;
  ExitCodes codes;
  try {
    open_logs()->read(codes, true);
  } catch (const Error& error) {
    if (!error.is_from_service()) throw;
  }
  for (auto& replica : status.replicas) {
    if (const auto code = codes.found.find(replica.replica.name()); code != codes.found.end())
      replica = {replica.replica, State::failed, code->second};
  }
  if (const auto* culprit = first_failure(status); culprit && culprit->exit_code)
    status.reason = describe_failure(status);
}

std::optional<JobStatus> create_once(const CreateCallbacks& service, Clock& clock) {
  constexpr int kMostTries = 4;
  for (int tries = 1;; ++tries) {
    std::string instance;
    try {
      instance = service.send();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable) throw;
      // The request may have got through, and its job may take a moment to show.
      clock.sleep(Seconds(tries));
      if (!service.find().empty()) return std::nullopt;
      if (tries == kMostTries) throw;
      continue;
    }
    auto jobs = service.find();
    for (int looks = 0; looks < 20 && std::ranges::count(jobs, instance, &JobStatus::instance) == 0; ++looks) {
      clock.sleep(Milliseconds(500));
      jobs = service.find();
    }
    const auto own = std::ranges::find(jobs, instance, &JobStatus::instance);
    if (own == jobs.end())
      throw Error(ErrorKind::unavailable, fmt::format("the service made the job {}, but does not list it", instance));
    if (own == jobs.begin()) return *own;
    service.discard(*own);
    return std::nullopt;
  }
}

}  // namespace train
