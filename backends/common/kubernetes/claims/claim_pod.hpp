#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "backends/common/kubernetes/claims/claim_job.hpp"
#include "backends/common/kubernetes/claims/claim_shell.hpp"

namespace train::k8s {

// The pod that reaches one PVC. It is started when first needed, replaced if it is lost, and deleted with this.
// Safe to share between threads, but for `expect_writes` and `release`.
class ClaimPod {
 public:
  // `api` must outlive this. Throws if the settings name no image.
  ClaimPod(Api& api, const Settings& settings, std::string claim);
  ClaimPod(const ClaimPod&) = delete;
  ClaimPod& operator=(const ClaimPod&) = delete;
  ~ClaimPod();

  // From now on the pod mounts the volume for writing.
  void expect_writes();
  // Deletes the pod, and never throws.
  void release();
  // One attempt at ClaimShell::request, on a connection that is free.
  ShellReply request(const Strings& words, std::string_view data, std::size_t expected_size);

 private:
  std::unique_ptr<ClaimShell> take_shell();
  void start();
  bool is_still_running();
  void look_at_claim();
  void check_is_free() const;
  void look_at_namespace();
  void create_pod();
  bool greet();
  void delete_job();

  Api& api_;
  Settings settings_;
  std::string claim_;

  std::mutex mutex_;
  ClaimJobInputs inputs_;
  // Null while there is none. `inputs_.name` is set from just before it is created.
  Value job_;
  // Empty unless the pod has started.
  std::string pod_;
  bool has_lost_connection_ = false;
  // Thrown again for every request, so that each caller need not wait for it anew.
  std::exception_ptr start_failure_;
  std::vector<std::unique_ptr<ClaimShell>> free_shells_;
};

}  // namespace train::k8s
