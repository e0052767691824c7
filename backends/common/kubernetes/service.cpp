#include "backends/common/kubernetes/service.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/doctor/cloud.hpp"
#include "backends/common/kubernetes/doctor/doctor.hpp"
#include "backends/common/kubernetes/doctor/storage_check.hpp"
#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/logs/pod_logs.hpp"
#include "backends/common/kubernetes/render/batch_jobs.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "backends/common/kubernetes/status/diagnosis.hpp"
#include "backends/common/kubernetes/status/stop.hpp"
#include "backends/common/kubernetes/watch.hpp"
#include "core/base/digest.hpp"
#include "core/base/redaction.hpp"
#include "core/os/environment.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"
#include "core/spec/names.hpp"

namespace train::k8s {
namespace {

Error foreign_object(const Value& object) {
  return {ErrorKind::rejected,
          fmt::format("the {} {} exists, and is not part of this job", object["kind"].text(), name_of_object(object)),
          "choose another name for the job"};
}

// Every pod template in a job's spec, however deep its kind keeps them.
void collect_pod_templates(const Value& value, List& templates) {
  if (value["spec"]["containers"].first().has("image")) templates.push_back(value);
  for (const auto& item : value.items()) collect_pod_templates(item, templates);
  for (const auto& [key, member] : value.members()) collect_pod_templates(member, templates);
}

// A log may show the values that the job was given, and this process has not read them yet.
void hide_secrets(Api& api, const Value& job) {
  const auto& variables = annotation(job, kSecretNames);
  if (variables.empty()) return;
  for (const auto& variable : split(variables, ",")) register_secret(environment_or(variable));
  const auto secret = api.try_get(api.path(kSecret, name_of_object(job) + kOwnSecretSuffix)).value_or(Value());
  for (const auto& [key, value] : secret["data"].members()) register_secret(from_base64(value.text()).value_or(""));
}

class SnapshotReader : public LogReader {
 public:
  SnapshotReader(Api& api, JobStatus job, List pods, LogQuery query)
      : api_(api), job_(std::move(job)), pods_(std::move(pods)), query_(std::move(query)) {}
  void read(LogSink& sink, bool) override {
    read_pod_logs(api_, job_, pointers_to(pods_), query_, sink);
    pods_.clear();
  }

 private:
  Api& api_;
  JobStatus job_;
  List pods_;
  LogQuery query_;
};

}  // namespace

Service::Service(const SettingValues& settings, Context& context, std::vector<const Kind*> kinds)
    : api_(load_access({settings.get(kKubeconfig), settings.get(kContext), settings.get(kNamespace)}), context),
      settings_(settings),
      kinds_(std::move(kinds)) {}

void Service::discover(const Job& job, SettingValues& settings, Notices& notices) {
  if (!settings.has(kCloud) && depends_on_cloud(job.spec)) {
    if (const auto cloud = detect_cloud(api_); !cloud.empty()) {
      settings.put(kCloud, cloud);
      notices.note(fmt::format("the cluster is on {} (--cloud {})", upper(cloud), cloud));
    }
  }
  if (!job.spec.queue.empty() && !api_.try_get("/apis/kueue.x-k8s.io")) {
    notices.ignored("--queue has no effect: this cluster has no Kueue");
  }
  // Each may yet be put right while the job waits, so none of them stops it.
  for (const auto& finding : check_storage(api_, job.spec.mounts, job.spec, settings)) {
    if (finding.result == CheckResult::Result::failure)
      notices.warn(fmt::format("{}; {}", finding.detail, finding.fix));
  }
  discover_workload(job, settings, notices);
}

void Service::discover_workload(const Job& job, SettingValues& settings, Notices& notices) {
  auto need = needs_job_set(job.spec);
  if (settings.get(kWorkload) == "jobset" && need.empty()) need = "--workload asks for one";
  if ((need.empty() && !prefers_job_set(job.spec)) || settings.get(kWorkload) == "job" || api_.serves(kJobSet)) return;
  if (!need.empty()) {
    throw Error(ErrorKind::rejected, "this cluster has no JobSet, which the job needs: " + need,
                "have JobSet installed; or use --backend kubeflow; or give all roles one shape (--cpu, --memory) and "
                "name the program (--command)");
  }
  notices.warn(
      "this cluster has no JobSet, so a Job stands in; have JobSet installed, or give --workload job to accept that");
  settings.put(kWorkload, "job");
}

void Service::validate(const Plan& plan) {
  for (const auto& objects : {List(1, plan.body), plan.owned, plan.secrets}) {
    for (const auto& object : objects) {
      if (api_.create(kind_of(object), object, true)) continue;
      api_.context().reporter.warn(
          fmt::format("the {} {} exists already", object["kind"].text(), name_of_object(object)));
    }
  }
  // Quotas, pod security and most mistakes show only on the pods, which a controller makes later.
  List templates;
  collect_pod_templates(plan.body["spec"], templates);
  for (auto& pod : templates) {
    merge_into(
        pod,
        Map{{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", Map{{"name", name_of_object(plan.body) + "-check"}}}});
    try {
      api_.create(kPod, pod, true);
    } catch (const ApiError& error) {
      if (!contains(error.what(), "cannot create resource \"pods\"")) throw;
      api_.context().reporter.warn("the pods were not checked: that takes the right to create pods");
      return;
    }
  }
}

// The job comes first, so that the others can be owned by it from the start and never linger.
std::optional<JobStatus> Service::create(const Job& job, const Plan& plan) {
  const auto& kind = kind_of(plan.body);
  create_lasting(api_, plan.shared);
  auto created = api_.create(kind, plan.body);
  if (!created) {
    const auto holder = api_.get(kind, name_of_object(plan.body), true);
    if (holder && (!is_our_job(*holder) || annotation(*holder, kName) != job.spec.name)) throw foreign_object(*holder);
    return std::nullopt;
  }
  last_ = std::move(*created);
  try {
    create_companions(last_, plan);
  } catch (const Error& error) {
    // Anything else may heal, and the same command then finishes the submit.
    if (error.kind() == ErrorKind::rejected) api_.remove(kind, last_);
    throw;
  }
  return read_status(last_, {});
}

void Service::complete(const JobStatus& existing, const Job&, const Plan& plan) {
  if (const auto job = object_of(existing)) create_companions(*job, plan);
}

void Service::create_companions(const Value& job, const Plan& plan) {
  const auto expected = split(annotation(job, kObjects), ",");
  for (const auto* objects : {&plan.secrets, &plan.owned}) {
    for (const auto& companion : *objects) {
      if (contains(expected, companion["kind"].text() + "/" + name_of_object(companion)))
        create_companion(job, companion);
    }
  }
}

void Service::create_companion(const Value& job, Value companion) {
  const auto& kind = kind_of(companion);
  const Value owner = Map{{"apiVersion", kind_of(job).api_version},
                          {"kind", job["kind"]},
                          {"name", name_of_object(job)},
                          {"uid", uid_of(job)}};
  companion.slot("metadata").set("ownerReferences", List(1, owner));
  for (int round = 0; round < 50; ++round) {
    if (api_.create(kind, companion)) return;
    const auto other = api_.get(kind, name_of_object(companion), true);
    if (!other) continue;
    const auto& other_owner = (*other)["metadata"]["ownerReferences"].first();
    if (other_owner["uid"].text() == uid_of(job)) return;
    if (label(*other, kManagedBy) != "train" || label(*other, kJobLabel) != name_of_object(job))
      throw foreign_object(*other);
    // With no owner it came from `kubectl create` of a dry run, and a ConfigMap's name stands for its content.
    if (other_owner.is_null() && kind != kSecret) return;
    const auto* owner_kind = find_kind(other_owner["kind"].text());
    const auto alive = owner_kind ? api_.get(*owner_kind, other_owner["name"].text(), true) : std::nullopt;
    if (alive && uid_of(*alive) == other_owner["uid"].text()) throw foreign_object(*other);
    api_.remove(kind, *other);  // left by an earlier job of this name
    real_clock().sleep(Milliseconds(20));
  }
  throw foreign_object(companion);
}

std::optional<Value> Service::find(const std::string& native_name) {
  std::optional<ApiError> refusal;
  bool any_answer = false;
  for (const auto* kind : kinds_) {
    try {
      auto object = api_.get(*kind, native_name);
      if (object && is_our_job(*object)) return object;
      any_answer = true;
    } catch (const ApiError& error) {
      // Rights for one kind are enough, and the server checks them even for a kind that it lacks.
      if (error.status() != 403) throw;
      if (!refusal) refusal = error;
    }
  }
  if (!any_answer && refusal) throw ApiError(*refusal);
  return std::nullopt;
}

std::optional<Value> Service::object_of(const JobStatus& job) {
  auto object = uid_of(last_) == job.instance ? last_ : find(job.native_id);
  return object && uid_of(*object) == job.instance ? object : std::nullopt;
}

List Service::pods_of(const Value& job) {
  auto pods = api_.try_list(kPod, pod_selector(job)).value_or(List());
  std::erase_if(pods, [&](const Value& pod) { return !belongs_to(pod, job); });
  return pods;
}

std::optional<JobStatus> Service::status(const std::string& name) {
  auto job = find(dns_name(name));
  if (!job || annotation(*job, kName) != name) return std::nullopt;
  if (annotation(*job, kFormat) != kFormatVersion) {
    throw Error(ErrorKind::rejected, fmt::format("job {} was submitted by a newer train", name), "upgrade train");
  }
  last_ = std::move(*job);
  const auto pods = pods_of(last_);
  auto status = read_status(last_, pointers_to(pods));
  Diagnosis(api_).explain(last_, pointers_to(pods), status);
  return status;
}

std::vector<JobStatus> Service::list() {
  const auto ours = fmt::format("{}=train", kManagedBy);
  // Only pods that still run are read. An ended job's object says enough.
  std::map<std::string, List> live_pods;
  for (auto& pod :
       api_.try_list(kPod, {{"labelSelector", ours}, {"fieldSelector", "status.phase!=Succeeded,status.phase!=Failed"}})
           .value_or(List())) {
    live_pods[label(pod, kKindLabel) + "/" + label(pod, kJobLabel)].push_back(std::move(pod));
  }
  std::vector<JobStatus> jobs;
  std::size_t refusals = 0;
  for (const auto* kind : kinds_) {
    try {
      const auto add = [&](const Value& job) {
        const auto& pods = live_pods[fmt::format("{}/{}", kind->name, name_of_object(job))];
        if (is_our_job(job)) jobs.push_back(read_overview(job, pointers_to(pods)));
      };
      api_.list(*kind, {{"labelSelector", ours}}, add, {"template"});
    } catch (const ApiError& error) {
      if (!error.hidden() || (error.status() == 403 && ++refusals == kinds_.size())) throw;
    }
  }
  return jobs;
}

std::unique_ptr<LogReader> Service::open_logs(const JobStatus& job, const LogQuery& query) {
  List pods;
  if (const auto object = object_of(job)) {
    hide_secrets(api_, *object);
    api_.list(kPod, pod_selector(*object), [&](Value& pod) {
      if (belongs_to(pod, *object)) pods.push_back(std::move(pod));
    });
  }
  return std::make_unique<SnapshotReader>(api_, job, std::move(pods), query);
}

std::unique_ptr<JobWatch> Service::watch(const JobStatus& job, const LogQuery& query, LogSink* sink) {
  const auto object = object_of(job);
  if (!object) throw Error(ErrorKind::job_cancelled, fmt::format("job {} was deleted", job.name));
  if (sink) hide_secrets(api_, *object);
  return watch_job(api_, *object, query, sink);
}

void Service::cancel(const JobStatus& job, const std::string& failure) {
  last_ = Value();  // whether it is suspended must be known as of now
  if (const auto object = object_of(job)) stop_job(api_, *object, failure);
}

void Service::remove(const JobStatus& job) {
  if (const auto object = object_of(job)) delete_job(api_, *object);
  last_ = Value();
}

std::vector<CheckResult> Service::doctor(const JobSpec& spec) { return examine_cluster(api_, spec, settings_, kinds_); }

}  // namespace train::k8s
