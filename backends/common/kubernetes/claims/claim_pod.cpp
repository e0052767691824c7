#include "backends/common/kubernetes/claims/claim_pod.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/common/kubernetes/claims/pod_start.hpp"
#include "backends/common/kubernetes/client/lookup.hpp"
#include "backends/common/kubernetes/client/pod_security.hpp"
#include "backends/common/kubernetes/status/pods.hpp"
#include "core/os/random.hpp"
#include "core/os/time_limit.hpp"
#include "core/storage/store.hpp"

namespace train::k8s {
namespace {

// Only for a pod that fails to notice that train has gone.
constexpr int kMaxPodLifeSeconds = 7 * 24 * 3600;

Error missing_claim_error(Api& api, const std::string& claim) {
  Strings names;
  for (const auto& pvc : api.try_list(kPvc, {}).value_or(List())) names.push_back(name_of_object(pvc));
  return {ErrorKind::rejected,
          fmt::format("there is no PersistentVolumeClaim (PVC) {} in the namespace {}", claim, api.access().name_space),
          names.empty() ? "create it, or choose another namespace with --namespace" : suggest(claim, names)};
}

// For a request that only makes things better.
void ignore_refusal(const std::function<void()>& request) {
  try {
    request();
  } catch (const ApiError&) {  // NOLINT(bugprone-empty-catch)
  }
}

std::unique_ptr<ClaimShell> open_shell(Api& api, const std::string& pod) {
  try {
    return std::make_unique<ClaimShell>(api, pod);
  } catch (const ApiError& error) {
    if (error.status() == 401 || error.status() == 403) throw;
    // The pod has ended or is gone, or its node cannot be reached.
    throw ConnectionError(ConnectionError::Stage::after_sending, error.what());
  }
}

}  // namespace

ClaimPod::ClaimPod(Api& api, const Settings& settings, std::string claim)
    : api_(api), settings_(settings), claim_(std::move(claim)) {
  if (!settings.pvc_image.empty()) return;
  throw usage_error(fmt::format("pvc://{} is reached through a pod, and no image is chosen for it", claim_),
                    "give --pvc-image busybox, or any other image with a shell, or save that in your target");
}

ClaimPod::~ClaimPod() { release(); }

void ClaimPod::expect_writes() {
  if (inputs_.writes) return;
  release();
  inputs_.writes = true;
}

void ClaimPod::release() {
  if (inputs_.name.empty()) return;
  try_to_clean_up([&] {
    // The pod ends by itself too, so a cluster that does not answer is not worth a long wait.
    const TimeLimit limit(api_.context().clock, Seconds(5));
    delete_job();
  });
  inputs_.name.clear();
}

ShellReply ClaimPod::request(const Strings& words, std::string_view data, std::size_t expected_size) {
  try {
    auto shell = take_shell();
    auto reply = shell->request(words, data, expected_size);
    if (reply.status == 0 || data.empty()) {
      const std::scoped_lock lock(mutex_);
      free_shells_.push_back(std::move(shell));
    }
    return reply;
  } catch (const ConnectionError&) {
    const std::scoped_lock lock(mutex_);
    has_lost_connection_ = true;
    // What broke one connection has most likely broken all.
    free_shells_.clear();
    throw;
  }
}

std::unique_ptr<ClaimShell> ClaimPod::take_shell() {
  std::unique_lock lock(mutex_);
  if (start_failure_) std::rethrow_exception(start_failure_);
  if (has_lost_connection_ && !is_still_running()) delete_job();
  has_lost_connection_ = false;

  if (pod_.empty()) start();
  if (!free_shells_.empty()) {
    auto shell = std::move(free_shells_.back());
    free_shells_.pop_back();
    return shell;
  }

  const auto pod = pod_;
  lock.unlock();
  return open_shell(api_, pod);
}

bool ClaimPod::is_still_running() {
  if (pod_.empty()) return false;
  bool is_running = false;
  api_.list(kPod, {{"fieldSelector", "metadata.name=" + pod_}},
            [&](const Value& pod) { is_running = !has_pod_ended(pod) && !is_being_deleted(pod); });
  return is_running;
}

void ClaimPod::start() {
  try {
    look_at_claim();
    look_at_namespace();
    create_pod();
    while (!greet()) {
      delete_job();
      create_pod();
    }
    ignore_refusal([&] { api_.patch(kJob, job_, Map{{"spec", Map{{"activeDeadlineSeconds", kMaxPodLifeSeconds}}}}); });
  } catch (const ConnectionError&) {
    pod_.clear();
    throw;
  } catch (const Error&) {
    start_failure_ = std::current_exception();
    throw;
  }
}

void ClaimPod::look_at_claim() {
  const auto pvc = look_up_object(api_, kPvc, claim_);
  if (pvc.missing()) throw missing_claim_error(api_, claim_);
  // With no permission to read it, it is taken for ReadWriteOnce.
  inputs_.pvc = pvc.found() ? pvc.object : Value(Map{{"metadata", Map{{"name", claim_}}}});

  inputs_.users.clear();
  const auto keep_user = [&](Value& pod) {
    if (mounts_claim(pod, claim_)) inputs_.users.push_back(std::move(pod));
  };
  api_.list(kPod, {}, keep_user, {"annotations"});
  check_is_free();
}

void ClaimPod::check_is_free() const {
  if (inputs_.writes && inputs_.pvc["spec"]["accessModes"].texts() == Strings{"ReadOnlyMany"}) {
    throw Error(ErrorKind::rejected, fmt::format("cannot write to pvc://{}: its access mode is ReadOnlyMany", claim_));
  }
  if (!has_access_mode(inputs_.pvc, "ReadWriteOncePod")) return;

  for (const auto& pod : inputs_.users) {
    const bool ends_soon = is_being_deleted(pod) || !label(pod, kClaimJobLabel).empty();
    if (ends_soon || has_pod_ended(pod) || !is_pod_scheduled(pod)) continue;
    throw Error(ErrorKind::rejected,
                fmt::format("pvc://{} is ReadWriteOncePod, and the pod {} is using it", claim_, name_of_object(pod)),
                "wait until that pod has ended; `train exec` reads the files of a running job");
  }
}

void ClaimPod::look_at_namespace() {
  if (settings_.pod_security) {
    inputs_.is_restricted |= settings_.pod_security == PodSecurity::restricted;
  } else {
    const auto restriction = find_restriction(api_);
    inputs_.is_restricted |= restriction == Restriction::enforced || restriction == Restriction::likely;
  }
  inputs_.assigns_user_ids = assigns_user_ids(api_);
}

// Tries again with other resources, or as a restricted pod, for as long as that may get the pod accepted.
void ClaimPod::create_pod() {
  constexpr std::size_t kNameDigits = 10;
  bool is_last_try = false;
  while (true) {
    inputs_.name = "train-pvc-" + random_hex(kNameDigits);
    const auto created = api_.create(kJob, render_claim_job(inputs_, settings_));
    // The name is taken only if the request was repeated.
    job_ = created ? *created : api_.get(kJob, inputs_.name).value_or(Value());

    const auto outcome = wait_for_claim_pod(api_, job_, claim_, is_last_try);
    pod_ = outcome.pod;
    if (!pod_.empty()) return;

    api_.context().reporter.debug(outcome.refusal);
    delete_job();
    if (contains(outcome.refusal, kRestrictedViolation)) {
      is_last_try = inputs_.is_restricted;
      inputs_.is_restricted = true;
    } else {
      is_last_try = inputs_.size >= ClaimPodSize::namespace_defaults;
      inputs_.size =
          is_last_try ? ClaimPodSize::small_limits : static_cast<ClaimPodSize>(static_cast<int>(inputs_.size) + 1);
    }
  }
}

// Opens the first connection. False if the pod has to be replaced, by one that is given the new volume.
bool ClaimPod::greet() {
  // A busy node may take that long to report what has become of the container.
  const Deadline deadline(api_.context().clock, Seconds(60));
  std::unique_ptr<ClaimShell> shell;
  ShellReply reply;
  for (int attempt = 1;; ++attempt) {
    try {
      shell = open_shell(api_, pod_);
      reply = shell->request({"greet"});
      break;
    } catch (const ConnectionError& error) {
      if (error.stage() == ConnectionError::Stage::permanent) throw;
      if (deadline.passed()) throw Error(error.kind(), error.what(), error.hint());
      // The pod may have ended at once, and this then throws the reason.
      api_.context().clock.sleep(Milliseconds(100) * std::min(attempt, 20));
      wait_for_claim_pod(api_, job_, claim_, /*is_last_try=*/true);
    }
  }
  if (reply.status != 0) throw unusable_image_error(settings_.pvc_image, reply.errors);
  if (reply.sections.size() < 2) {
    throw unusable_image_error(settings_.pvc_image, "its dd does not know iflag=fullblock and status=none");
  }

  const auto group = to_integer(trim(reply.sections.front()));
  if (group && inputs_.writes && !inputs_.new_group && !inputs_.assigns_user_ids) {
    inputs_.new_group = group;
    return false;
  }
  free_shells_.push_back(std::move(shell));
  return true;
}

void ClaimPod::delete_job() {
  free_shells_.clear();
  pod_.clear();
  if (inputs_.name.empty()) return;

  // By name, because a signal may have kept the reply to its creation from us.
  // The pod keeps its grace period: it has files to remove, and a forced deletion this early can crash a kubelet.
  const auto response =
      api_.send({.method = "DELETE", .url = api_.path(kJob, inputs_.name) + "?propagationPolicy=Background"});
  if (!response.ok()) api_.context().reporter.debug(api_.error(response, "delete the Job " + inputs_.name).what());
  inputs_.name.clear();
}

}  // namespace train::k8s
