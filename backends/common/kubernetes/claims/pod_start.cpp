#include "backends/common/kubernetes/claims/pod_start.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "backends/common/kubernetes/claims/claim_job.hpp"
#include "backends/common/kubernetes/client/informer.hpp"
#include "backends/common/kubernetes/status/events.hpp"
#include "backends/common/kubernetes/status/pods.hpp"
#include "backends/common/kubernetes/status/wait_causes.hpp"
#include "core/os/signals.hpp"

namespace train::k8s {
namespace {

// A wait that is shorter is not worth a message.
constexpr Seconds kQuietTime{3};
// For a cause that needs someone to act, but that a new namespace or a busy node also shows for a moment.
constexpr Seconds kStuckTimeout{5};
constexpr Seconds kCreationTimeout{30};
constexpr Seconds kSchedulingTimeout{60};
// Enough for a new node, a disk that moves, or a large image.
constexpr Seconds kPodStartTimeout{15 * 60};

// What a quota or a LimitRange says of a pod's resources.
bool is_about_resources(const std::string& refusal) {
  return contains(refusal, "must specify") || contains(refusal, "exceeded quota") ||
         contains(refusal, " per Container") || contains(refusal, " per Pod") ||
         contains(refusal, "resources.requests");
}

// Newest first.
List sorted_events(const Informer& informer) {
  List events;
  for (const auto& [name, event] : informer.objects()) events.push_back(event);
  return newest_first(std::move(events));
}

bool has_event(const List& events, std::string_view reason) {
  return std::ranges::any_of(events, [&](const Value& event) { return event["reason"].text() == reason; });
}

class PodWaiter {
 public:
  PodWaiter(Api& api, const Value& job, const std::string& claim, bool is_last_try)
      : api_(api),
        job_(job),
        claim_(claim),
        is_last_try_(is_last_try),
        clock_(api.context().clock),
        start_(clock_.steady_now()),
        streams_(api.context().http.make_stream_group()),
        pods_(api, *streams_, kPod, {{"labelSelector", fmt::format("{}={}", kClaimJobLabel, name_of_object(job))}},
              Informer::IfForbidden::fail) {}

  PodStart run() {
    while (true) {
      throw_if_interrupted();
      pods_.advance();
      const auto& pod = pods_.objects().empty() ? pods_.last_deleted() : pods_.objects().begin()->second;
      const auto outcome = pod.is_null() ? check_creation() : check_pod(pod);
      if (outcome) return *outcome;
      streams_->pump(Milliseconds(100));
    }
  }

 private:
  List events_about(const Value& object) {
    if (!events_ || subject_ != uid_of(object)) {
      subject_ = uid_of(object);
      const StringMap selector{{"fieldSelector", "involvedObject.uid=" + subject_}};
      events_.emplace(api_, *streams_, kEvent, selector, Informer::IfForbidden::assume_none);
    }
    events_->advance();
    return sorted_events(*events_);
  }

  std::optional<PodStart> check_creation() {
    if (job_["spec"]["suspend"].is_true()) {
      note_wait({.reason = "the cluster has suspended its Job, as Kueue can",
                 .advice = "give the namespace a LocalQueue named default"},
                kSchedulingTimeout);
      return std::nullopt;
    }

    for (const auto& event : events_about(job_)) {
      const auto cause = cause_in_job_event(event);
      if (!cause) continue;
      const auto& message = event["message"].text();
      const bool may_be_mended = is_about_resources(message) || contains(message, kRestrictedViolation);
      if (may_be_mended && !is_last_try_) return PodStart{.refusal = message};
      note_wait({.reason = replace_all(cause->reason, "its pods", "it")},
                cause->stuck ? kStuckTimeout : kCreationTimeout);
      return std::nullopt;
    }
    note_wait({.reason = "its Job has not created it", .advice = "with permission to list events, train can say why"},
              kCreationTimeout);
    return std::nullopt;
  }

  std::optional<PodStart> check_pod(const Value& pod) {
    check_has_not_ended(pod);
    if (!is_pod_pending(pod)) return PodStart{.pod = name_of_object(pod)};

    // The node sends this event up to a second before it changes the pod's status.
    const auto events = events_about(pod);
    if (has_event(events, "Started")) return PodStart{.pod = name_of_object(pod)};

    if (!is_pod_scheduled(pod)) {
      check_scheduling(pod, events);
      return std::nullopt;
    }

    auto cause = cause_in_container_states(pod);
    if (cause && contains(cause->reason, "cannot pull")) {
      throw start_error(cause->reason,
                        "check --pvc-image, or else --image; a private registry needs --image-pull-secret");
    }
    if (!cause) cause = cause_in_pod_events(job_, events, clock_.now());
    const auto shown = cause.value_or(WaitCause{.reason = "its node is starting it"});
    note_wait(shown, shown.stuck ? kStuckTimeout : kPodStartTimeout);
    return std::nullopt;
  }

  void check_scheduling(const Value& pod, const List& events) {
    const List no_nodes;
    const auto cause = cause_of_no_node(pod, [&]() -> const List& { return no_nodes; });
    if (!cause) {
      note_wait({.reason = "it has no node yet"}, kPodStartTimeout);
      return;
    }

    // The events of the Cluster Autoscaler and of Karpenter.
    const bool node_is_coming = has_event(events, "TriggeredScaleUp") || has_event(events, "Nominated");
    const auto* advice = contains(cause->reason, "PVC")
                             ? "check the PVC, and that its StorageClass can provision volumes"
                             : "check --node-selector, and which nodes the volume allows";
    const auto timeout = node_is_coming ? kPodStartTimeout : kSchedulingTimeout;
    note_wait({.reason = cause->reason, .advice = advice}, cause->stuck ? kStuckTimeout : timeout);
  }

  void check_has_not_ended(const Value& pod) const {
    const auto& container = pod["status"]["containerStatuses"].first();
    const auto& end = container["state"]["terminated"];
    const auto message = trim(end["message"].text());
    const auto& image = pod["spec"]["containers"].first()["image"].text();
    if (contains(message, "executable file") && contains(message, "not found")) {
      throw unusable_image_error(image, "it has no sh");
    }
    if (message.starts_with("it has no ")) throw unusable_image_error(image, message);

    if (end["reason"].text() == "Completed") {
      // It gave up waiting for us, so another pod may do better.
      throw ConnectionError(ConnectionError::Stage::after_sending,
                            fmt::format("the pod that reaches pvc://{} ended before train had connected", claim_));
    }
    if (has_pod_ended(pod)) {
      throw start_error("it has ended: " + (message.empty() ? pod["status"]["message"].text() : message));
    }
    if (is_being_deleted(pod) || pods_.objects().empty()) throw start_error("it was deleted");
  }

  // Says why the pod waits, and throws once it has waited for `timeout`.
  void note_wait(const WaitCause& cause, Seconds timeout) {
    const auto now = clock_.steady_now();
    if (timeout != timeout_) {
      timeout_ = timeout;
      cause_start_ = now;
    }
    if (now - cause_start_ > timeout || now - start_ > kPodStartTimeout) throw start_error(cause.reason, cause.advice);

    if (now - start_ < kQuietTime || cause.reason == reported_reason_) return;
    reported_reason_ = cause.reason;
    api_.context().reporter.note(fmt::format("waiting for the pod that reaches pvc://{}: {}", claim_, cause.reason));
  }

  [[nodiscard]] Error start_error(const std::string& reason, const std::string& advice = {}) const {
    return {ErrorKind::rejected, fmt::format("cannot start the pod that reaches pvc://{}: {}", claim_, reason), advice};
  }

  Api& api_;
  const Value& job_;
  const std::string& claim_;
  bool is_last_try_;
  Clock& clock_;
  Clock::Instant start_;

  std::unique_ptr<StreamGroup> streams_;
  Informer pods_;
  // Those of the Job until it has a pod, and then the pod's. `subject_` is that object's UID.
  std::optional<Informer> events_;
  std::string subject_;

  // The timeout of the present kind of wait, and when that began.
  Seconds timeout_{0};
  Clock::Instant cause_start_;
  std::string reported_reason_;
};

}  // namespace

PodStart wait_for_claim_pod(Api& api, const Value& job, const std::string& claim, bool is_last_try) {
  return PodWaiter(api, job, claim, is_last_try).run();
}

Error unusable_image_error(const std::string& image, const std::string& problem) {
  return {ErrorKind::rejected, fmt::format("the image {} cannot be used to reach a PVC: {}", image, problem),
          "give --pvc-image an image with busybox, or with sh, coreutils, find and tar"};
}

}  // namespace train::k8s
