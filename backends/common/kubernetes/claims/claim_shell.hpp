#pragma once

#include <string>
#include <string_view>

#include "backends/common/kubernetes/client/pod_streams.hpp"

namespace train::k8s {

struct ShellReply {
  int status = 0;
  std::string errors;
  // The output, cut at each `end_section`. There is at least one.
  Strings sections;
};

// One connection to `serve` of claim_pod.sh, for one thread at a time. It never needs to close its input, which
// clusters before 1.30 cannot do.
class ClaimShell {
 public:
  // `api` must outlive this. Throws ApiError if the server refuses.
  ClaimShell(Api& api, const std::string& pod);
  ClaimShell(const ClaimShell&) = delete;
  ClaimShell& operator=(const ClaimShell&) = delete;

  // Calls one of the script's functions. Throws ConnectionError if no reply comes. After that, or after a failure of a
  // request with `data`, this is of no further use.
  ShellReply request(const Strings& words, std::string_view data = {}, std::size_t expected_size = 0);

 private:
  void pump();
  ShellReply take_reply();

  Clock& clock_;
  std::string pod_;
  // Marks the parts of a reply. It is random, so no file holds it.
  std::string token_;
  std::string output_;
  Deadline silence_limit_;
  RemoteCommand command_;
};

}  // namespace train::k8s
