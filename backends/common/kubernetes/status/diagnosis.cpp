#include "backends/common/kubernetes/status/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/common/kubernetes/labels.hpp"
#include "core/os/real_clock.hpp"

namespace train::k8s {
namespace {

bool older_than(const Value& object, Seconds age) {
  return real_clock().now() - parse_time(object["metadata"]["creationTimestamp"].text()).value_or(Time()) > age;
}

std::string describe(const std::string& resource, std::int64_t size) {
  if (resource == "cpu") return format_millicpus(size) + " CPU";
  return fmt::format("{} {}", resource == "memory" ? format_size(size) : std::to_string(size), resource);
}

// "... requested: cpu=3, used: cpu=0, limited: cpu=1": such a pod will not fit however long it waits.
bool exceeds_whole_quota(const std::string& message) {
  const auto section = [&](std::string_view name) {
    StringMap amounts;
    const auto rest = cut(message, name).second;
    for (const auto& entry : split(split(rest, ", ")[0], ",")) {
      if (auto pair = split_once(entry, "=")) amounts.insert(std::move(*pair));
    }
    return amounts;
  };
  const auto limits = section("limited: ");
  return std::ranges::any_of(section("requested: "), [&](const auto& asked) {
    return amount_of(asked.first, asked.second) > amount_of(asked.first, lookup(limits, asked.first));
  });
}

// The API server puts a new pod name into each of these, which would make one cause look like many.
std::string without_pod_name(const std::string& message) {
  const auto parts = split_once(message, "is forbidden: ");
  return parts ? parts->second : message;
}

std::string mount_advice(const std::string& message) {
  static const std::vector<std::pair<const char*, const char*>> kAdvice{
      {"registered CSI drivers",
       "the storage driver is not enabled on this cluster; `train doctor` says how to enable it"},
      {"secret", "create that Secret in the job's namespace, or name another"},
      {"mount error(13)", "check the storage key and the account's firewall"},
      {"mount error(2)", "check that the share exists"},
      {"mount error(115)", "open port 445 from the nodes to the storage account"},
      {"PermissionDenied", "give the pod's service account a role on the bucket"}};
  for (const auto& [symptom, advice] : kAdvice) {
    if (contains(message, symptom)) return advice;
  }
  return "check the mount's source and its credentials";
}

const std::string& last_seen(const Value& event) {
  return event[event.has("lastTimestamp") ? "lastTimestamp" : "eventTime"].text();
}

}  // namespace

std::int64_t amount_of(std::string_view resource, const std::string& quantity) {
  try {
    return resource.ends_with("cpu") ? parse_millicpus(quantity) : parse_bytes(quantity);
  } catch (const Error&) {
    return 0;
  }
}

std::pair<Kind, List> kueue_workloads(Api& api, const Value& job) {
  for (const char* version : {"kueue.x-k8s.io/v1beta2", "kueue.x-k8s.io/v1beta1"}) {
    const Kind kind{"Workload", version, "workloads"};
    if (auto found = api.try_list(kind, {{"labelSelector", "kueue.x-k8s.io/job-uid=" + uid_of(job)}}))
      return {kind, std::move(*found)};
  }
  return {};
}

// Newest first.
List Diagnosis::events(const std::string& selector) {
  auto found = api_.try_list(kEvent, {{"fieldSelector", selector}}).value_or(List());
  std::ranges::reverse(found);
  std::ranges::stable_sort(found, std::greater(), last_seen);
  return found;
}

Diagnosis::Cause Diagnosis::queued_in_kueue(const Value& job) {
  const auto& queue = label(job, kQueueLabel);
  if (queue.empty()) return {"it is suspended", "whoever suspended it must resume it"};
  Cause cause{"it waits in the Kueue queue " + queue, "it starts when the queue has quota for it"};
  const auto [kind, workloads] = kueue_workloads(api_, job);
  for (const auto& workload : workloads) {
    const auto& message = workload["status"]["conditions"].find("type", "QuotaReserved")["message"].text();
    if (!message.empty()) cause.reason += ": " + message;
    if (contains(message, "doesn't exist"))
      cause = {cause.reason, "name a LocalQueue of this namespace with --queue", true};
  }
  return cause;
}

Diagnosis::Cause Diagnosis::missing_pods(const Value& job) {
  if (is_suspended(job)) return queued_in_kueue(job);
  if (!older_than(job, Seconds(1))) return {};
  const bool has_child_jobs = kind_of(job) == kJobSet || kind_of(job) == kTrainJob;
  const auto& since = job["metadata"]["creationTimestamp"].text();
  for (const auto& event : events(has_child_jobs ? "type=Warning" : "involvedObject.uid=" + uid_of(job))) {
    const auto& subject = event["involvedObject"]["name"].text();
    const auto& reason = event["reason"].text();
    const bool ours =
        (subject == name_of_object(job) || subject.starts_with(name_of_object(job) + "-")) && last_seen(event) >= since;
    if (!ours || (!reason.starts_with("FailedCreate") && !reason.ends_with("CreationFailed"))) continue;
    const auto message = without_pod_name(event["message"].text());
    if (contains(message, "exceeded quota")) {
      const bool hopeless = exceeds_whole_quota(message);
      return {"the namespace's quota holds it back: " + message,
              hopeless ? "ask for less, or have the quota raised"
                       : "it starts when other pods have ended, or the quota is raised",
              hopeless};
    }
    return {"its pods cannot be created: " + message,
            contains(message, "must specify")
                ? "the quota demands sizes: give --cpu and --memory, and any limits in an --overlay"
                : "correct that setting, and submit it again",
            true};
  }
  if (kind_of(job) == kJob || !job["status"].empty() || !older_than(job, Seconds(5))) return {};
  return {fmt::format("no operator has answered: nothing has acted on this {}", kind_of(job).name),
          "check that its controller is running and watches this kind and namespace", true};
}

std::string Diagnosis::largest_node(const Value& asked) {
  if (!node_capacities_) {
    auto& capacities = node_capacities_.emplace();
    for (const auto& node : api_.try_list(kNode, {}).value_or(List()))
      capacities.push_back(node["status"]["allocatable"]);
  }
  if (node_capacities_->empty()) return {};
  Strings parts;
  for (const auto& [resource, quantity] : asked.members()) {
    std::int64_t most = 0;
    for (const auto& capacity : *node_capacities_)
      most = std::max(most, amount_of(resource, capacity[resource].text()));
    parts.push_back(describe(resource, most));
  }
  return "; no node has more than " + join(parts, ", ");
}

Diagnosis::Cause Diagnosis::unscheduled(const Value& pod) {
  const auto& condition = pod["status"]["conditions"].find("type", "PodScheduled");
  if (condition["reason"].text() == "SchedulingGated")
    return {"a scheduling gate holds it", "it starts when its queue admits it"};
  auto message = condition["message"].text();
  if (message.empty()) return {};
  for (const char* noise : {" no new claims to deallocate", " preemption:"})
    message = message.substr(0, message.find(noise));

  if (contains(message, "persistentvolumeclaim") && contains(message, "not found")) {
    return {"a claim is missing: " + message, "create that claim in the job's namespace, or name another", true};
  }
  if (contains(message, "PersistentVolumeClaim"))
    return {"a claim has no volume yet: " + message, "check that its storage class exists and can make volumes"};
  Cause cause{"no node fits: " + message, "it starts when a fitting node is free or is added"};
  const auto& asked = pod["spec"]["containers"].find("name", main_container(pod))["resources"]["requests"];
  if (contains(message, "Insufficient") && !asked.empty()) {
    Strings parts;
    for (const auto& [resource, quantity] : asked.members())
      parts.push_back(describe(resource, amount_of(resource, quantity.text())));
    cause.reason += " It asks for " + join(parts, ", ") + largest_node(asked);
    cause.advice += "; or ask for less with --cpu, --memory or --gpu";
  } else if (contains(message, "affinity/selector")) {
    Strings labels;
    for (const auto& [key, value] : pod["spec"]["nodeSelector"].members()) labels.push_back(key + "=" + value.text());
    if (!labels.empty()) cause.reason += " It asks for the labels " + join(labels, ", ");
    cause.advice += "; or check the GPU or TPU type, --spot, --cloud and --node-selector";
  }
  if (contains(message, "taint")) {
    cause.advice += "; or tolerate the taint with --spot, --gpu, or `tolerations` in an --overlay";
  }
  return cause;
}

Diagnosis::Cause Diagnosis::waiting_container(const Value& pod) {
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const auto& container : pod["status"][list].items()) {
      const auto& reason = container["state"]["waiting"]["reason"].text();
      const auto& message = container["state"]["waiting"]["message"].text();
      if (contains({"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}, reason)) {
        const auto cause = split_once(message, "ErrImagePull: ");
        return {fmt::format("cannot pull the image {}: {}", container["image"].text(), cause ? cause->second : message),
                "check the image's name and tag; a private registry needs --image-pull-secret", true};
      }
      if (contains({"CreateContainerConfigError", "CreateContainerError", "RunContainerError"}, reason)) {
        return {"its container cannot be created: " + message,
                contains(lower(message), "secret")
                    ? "create that Secret and key in the job's namespace, or name another"
                    : "correct that setting, and submit it again",
                true};
      }
    }
  }
  return {};
}

Diagnosis::Cause Diagnosis::creating(const Value& job, const Value& pod) {
  if (!older_than(pod, Seconds(3))) return {};
  const auto seen = events("involvedObject.uid=" + uid_of(pod));
  // The node mounts everything before it turns to the image, so an earlier failed mount has healed by then.
  for (const auto& event : seen) {
    if (contains({"Pulled", "Created", "Started"}, event["reason"].text())) return {};
    if (event["reason"].text() == "Pulling") return {"it is pulling its image"};
  }
  for (const auto& event : seen) {
    const auto& message = event["message"].text();
    if (event["reason"].text() == "FailedCreatePodSandBox")
      return {"its node cannot set it up: " + message, "check the node and its network plugin"};
    if (!contains(Strings{"FailedMount", "FailedAttachVolume"}, event["reason"].text())) continue;
    const bool own_object = contains(message, "\"" + name_of_object(job) + "-code-");
    return {"a volume cannot be mounted: " + message,
            own_object ? "the submit was cut short; run the same command again to finish it" : mount_advice(message),
            true};
  }
  return {};
}

void Diagnosis::explain(const Value& job, const Pods& pods, JobStatus& status) {
  if (status.state != State::queued && status.state != State::preparing) return;
  Cause cause;
  bool read_events = false;
  for (const auto* pod : pods) {
    const auto rank = static_cast<std::size_t>(rank_of(*pod));
    if ((*pod)["status"]["phase"].text() != "Pending" || rank >= status.replicas.size()) continue;
    const bool scheduled = (*pod)["spec"].has("nodeName");
    auto found = scheduled ? waiting_container(*pod) : unscheduled(*pod);
    // One pod's events stand for all: a request for each would be too many.
    if (scheduled && found.reason.empty() && !std::exchange(read_events, true)) found = creating(job, *pod);
    if (found.reason.empty() || (!cause.reason.empty() && !found.stuck)) continue;
    cause = {status.replicas[rank].replica.name() + ": " + found.reason, found.advice, found.stuck};
    if (cause.stuck) break;
  }
  if (cause.reason.empty() && pods.size() < status.replicas.size()) cause = missing_pods(job);
  status.reason = cause.reason;
  status.advice = cause.advice;
  status.stuck = cause.stuck;
}

}  // namespace train::k8s
