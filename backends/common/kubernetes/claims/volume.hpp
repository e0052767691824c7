#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "backends/common/kubernetes/claims/claim_pod.hpp"
#include "backends/common/kubernetes/claims/replies.hpp"

namespace train::k8s {

// Bytes did not arrive as they were sent, so it is worth sending them again.
class DamagedTransfer : public Error {
 public:
  explicit DamagedTransfer(const std::string& name)
      : Error(ErrorKind::rejected, name + " does not match its checksum after the copy",
              "the volume or the connection corrupts data, or the file is being written; try again") {}
};

// What a path leads to, through any links.
struct ResolvedFile {
  // Nothing if there is no such file, or it cannot be looked at. `problem` then says which.
  std::optional<VolumeFile> file;
  std::string problem;
  // Within the volume, with no links. Nothing if it lies outside.
  std::optional<std::string> real_path;

  [[nodiscard]] bool is(VolumeFile::Type type) const { return file && real_path && file->type == type; }
};

// A PVC's volume, as requests to its pod. Paths are relative to its top. Safe to share between threads.
class Volume {
 public:
  // `api` must outlive this.
  Volume(Api& api, const Settings& settings, const std::string& claim)
      : context_(api.context()), claim_(claim), pod_(api, settings, claim) {}

  ClaimPod& pod() { return pod_; }
  [[nodiscard]] Reporter& reporter() const { return context_.reporter; }
  // For messages.
  [[nodiscard]] std::string uri_of(const std::string& path) const;

  // Calls `attempt` again after a lost connection or a DamagedTransfer.
  void with_retries(const std::function<void()>& attempt);
  // A request that is safe to repeat.
  ShellReply ask(const Strings& words);
  // Throws if the request has failed. `verb` is what was to be done with `path`, such as "read".
  void check(const ShellReply& reply, std::string_view verb, const std::string& path) const;

  std::vector<ResolvedFile> resolve(const Strings& paths);

 private:
  Context& context_;
  std::string claim_;
  ClaimPod pod_;
};

// A path as the pod's tools get it, which cannot be taken for an option. Throws if it has "..".
std::string tool_path(const std::string& path);

}  // namespace train::k8s
