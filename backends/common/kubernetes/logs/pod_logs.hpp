#pragma once

#include <map>
#include <memory>
#include <string>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/logs/log_cursor.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"
#include "core/base/clock.hpp"
#include "core/http/transport.hpp"

namespace train::k8s {

// Delivers what the pods have logged so far, merged by time.
void read_pod_logs(Api& api, const JobStatus& job, const Pods& pods, const LogQuery& query, LogSink& sink);

// Keeps a stream open to each pod's log, across broken connections and restarts.
class PodLogFollower {
 public:
  PodLogFollower(Api& api, StreamGroup& streams, LogQuery query, LogSink& sink)
      : api_(api), streams_(streams), query_(std::move(query)), sink_(sink) {}

  // Takes note of new containers, and of those that have ended or gone.
  void update(const JobStatus& job, const Pods& pods);
  // Opens the streams that are due. Returns whether every log has been read to its end.
  bool advance();

 private:
  struct Log {
    std::string pod;
    std::string container;
    LogCursor cursor;
    // The container will write no more.
    bool complete = false;
    // It has been restarted, or its pod is gone; the API would now answer with another's log.
    bool superseded = false;
    bool finished = false;
    bool reading_to_end = false;
    int failures = 0;
    std::size_t delivered_at_start = 0;
    Deadline retry;
    std::unique_ptr<HttpStream> stream;
  };

  void open(Log& log);
  void close(Log& log);

  Api& api_;
  StreamGroup& streams_;
  LogQuery query_;
  LogSink& sink_;
  // By pod uid, container and restart count.
  std::map<std::string, Log> logs_;
};

}  // namespace train::k8s
