#include "backends/common/kubernetes/service/jobs.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/inside/pod_access.hpp"
#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/logs/attempts.hpp"
#include "backends/common/kubernetes/logs/last_output.hpp"
#include "backends/common/kubernetes/logs/pod_logs.hpp"
#include "backends/common/kubernetes/service/create.hpp"
#include "backends/common/kubernetes/service/listing.hpp"
#include "backends/common/kubernetes/status/culprit.hpp"
#include "backends/common/kubernetes/status/diagnosis.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"
#include "backends/common/kubernetes/status/remove.hpp"
#include "backends/common/kubernetes/status/stop.hpp"
#include "backends/common/kubernetes/stored_code.hpp"
#include "backends/common/kubernetes/watch.hpp"
#include "backends/common/launcher_failure.hpp"
#include "core/base/digest.hpp"
#include "core/base/redaction.hpp"
#include "core/os/environment.hpp"
#include "core/os/parallel.hpp"
#include "core/spec/names.hpp"

namespace train::k8s {
namespace {

// A log may show the job's --secret values, and this process may not be the one that submitted them.
void register_job_secrets(Api& api, const Value& job) {
  const auto& variables = annotation(job, kSecretNames);
  if (variables.empty()) return;

  // The user may not be allowed to read the Secret, but may have the same values in this shell.
  for (const auto& variable : split(variables, ",")) register_secret(environment_or(variable));

  const auto secret = api.try_get(api.path(kSecret, name_of_object(job) + kOwnSecretSuffix)).value_or(Value());
  for (const auto& [key, value] : secret["data"].members()) register_secret(from_base64(value.text()).value_or(""));
}

// Reads what the pods have logged so far, once.
class SnapshotReader : public LogReader {
 public:
  SnapshotReader(Api& api, const CrashLogs& crash_logs, JobStatus job, List pods, LogQuery query)
      : api_(api), crash_logs_(crash_logs), job_(std::move(job)), pods_(std::move(pods)), query_(std::move(query)) {}

  void read(LogSink& sink, bool) override {
    if (was_read_) return;
    const auto pods = pointers_to(pods_);
    const bool was_saved = crash_logs_.replay(job_, pods, query_, sink);
    if (!was_saved) read_pod_logs(api_, job_, pods, query_, sink);
    was_read_ = true;
  }

  bool has_whole_log() override { return has_every_line(api_, job_, pointers_to(pods_), query_); }

 private:
  Api& api_;
  const CrashLogs& crash_logs_;
  JobStatus job_;
  List pods_;
  LogQuery query_;
  bool was_read_ = false;
};

}  // namespace

std::optional<JobStatus> Jobs::create(const Job& job, const Plan& plan) {
  std::set<std::string> shared;
  create_shared_objects(api_, plan, shared);
  auto created = create_job(api_, job.spec.name, plan);
  if (!created) return std::nullopt;
  cached_job_ = std::move(*created);
  return read_status(cached_job_, {});
}

void Jobs::create_all(const std::vector<PlannedJob>& jobs, const JobService::OnCreated& on_result) {
  std::set<std::string> shared;
  for (const auto& planned : jobs) create_shared_objects(api_, planned.plan, shared);

  constexpr std::size_t kThreads = 8;
  std::mutex reporting;
  run_in_parallel(jobs.size(), kThreads, [&](std::size_t index) {
    const auto created = create_job(api_, jobs[index].job.spec.name, jobs[index].plan);
    const std::scoped_lock lock(reporting);
    on_result(index, created ? std::optional(read_status(*created, {})) : std::nullopt);
  });
}

void Jobs::complete(const JobStatus& existing, const Plan& plan) {
  const auto object = object_of(existing);
  if (object) create_owned_objects(api_, *object, plan);
}

std::optional<JobStatus> Jobs::status(const std::string& name) {
  auto object = find(dns_name(name));
  if (!object || annotation(*object, kNameAnnotation) != name) return std::nullopt;
  if (annotation(*object, kFormatAnnotation) != kFormatVersion) {
    throw Error(ErrorKind::rejected, fmt::format("job {} was submitted by a newer train", name), "upgrade train");
  }
  cached_job_ = std::move(*object);

  cached_pods_ = visible_pods_of(api_, cached_job_);
  const auto& pods = cached_pods_;
  auto status = read_status(cached_job_, pointers_to(pods));
  Diagnosis(api_).explain(cached_job_, pointers_to(pods), status);
  Suspects suspects;
  suspects.observe(status, pointers_to(pods));
  find_culprit(api_, cached_job_, pointers_to(pods), suspects, status);
  explain_failure(status);
  return status;
}

std::vector<JobStatus> Jobs::list() {
  return list_jobs(api_, kinds_, [this](const std::string& name) { return status(name); });
}

void Jobs::find_last_output(JobStatus& job) {
  if (uid_of(cached_job_) == job.instance) find_last_output_times(api_, pointers_to(cached_pods_), job);
}

std::unique_ptr<LogReader> Jobs::open_logs(const JobStatus& job, const LogQuery& query) {
  List pods;
  const auto object = object_of(job);
  if (object) {
    const Value& owner = *object;
    register_job_secrets(api_, owner);
    // Unlike a status, logs are an error for a user who may not list pods.
    api_.list(kPod, pod_selector(owner), [&](Value& pod) {
      if (belongs_to(pod, owner)) pods.push_back(std::move(pod));
    });
  }
  return std::make_unique<SnapshotReader>(api_, crash_logs_, job, std::move(pods), query);
}

std::unique_ptr<JobWatch> Jobs::watch(const JobStatus& job, const LogQuery& query, LogSink* sink) {
  const auto object = object_of(job);
  if (!object) throw Error(ErrorKind::job_cancelled, fmt::format("job {} was deleted", job.name));
  if (sink) register_job_secrets(api_, *object);

  WatchHooks hooks{.explain_end = [this](JobStatus& ended) { explain_failure(ended); }};
  crash_logs_.clear();
  // A sink gets every line anyway.
  if (!sink)
    hooks.on_progress = [this](const JobStatus& status, const Pods& pods) { crash_logs_.update(status, pods); };
  return watch_job(api_, *object, query, sink, std::move(hooks));
}

std::optional<Archive> Jobs::fetch_code(const JobStatus& job) {
  const auto object = object_of(job);
  return object ? fetch_job_code(api_, *object, job) : std::nullopt;
}

std::unique_ptr<ReplicaAccess> Jobs::open_replicas(const JobStatus& job) {
  // A status shows no pods to a user who may not list them, as if none had started. This throws that refusal.
  const auto object = cached_pods_.empty() ? object_of(job) : std::nullopt;
  if (object) api_.list(kPod, pod_selector(*object), [](const Value&) {});
  return make_pod_access(api_, cached_pods_);
}

void Jobs::cancel(const JobStatus& job, const std::string& failure) {
  // How to stop a job depends on whether it is suspended right now, so read it again.
  cached_job_ = Value();
  const auto object = object_of(job);
  if (object) stop_job(api_, *object, failure, job.start_time);
}

void Jobs::remove(const JobStatus& job) {
  const auto object = object_of(job);
  if (object) delete_job(api_, *object);
  cached_job_ = Value();
}

void Jobs::explain_failure(JobStatus& job) {
  find_launcher_failures(job, [&](const LogQuery& query) { return open_logs(job, query); });
}

std::optional<Value> Jobs::find(const std::string& object_name) {
  std::vector<ApiError> refusals;
  for (const auto* kind : kinds_) {
    try {
      auto object = api_.get(*kind, object_name);
      if (object && is_our_job(*object)) return object;
    } catch (const ApiError& error) {
      if (error.status() != 403) throw;
      refusals.push_back(error);
    }
  }

  // Permission for one kind is enough. The server checks permissions even for a kind that it does not have.
  if (refusals.size() == kinds_.size()) throw ApiError(refusals.front());
  return std::nullopt;
}

std::optional<Value> Jobs::object_of(const JobStatus& job) {
  if (uid_of(cached_job_) == job.instance) return cached_job_;

  auto object = find(job.native_id);
  if (object && uid_of(*object) == job.instance) return object;
  return std::nullopt;
}

}  // namespace train::k8s
