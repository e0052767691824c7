#pragma once

#include <map>
#include <string>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/backend/logs.hpp"
#include "unit/support/fakes.hpp"

// An API server with canned answers, and objects in the form in which a real one gives them.
namespace train::k8s::mock {

Value yaml(const std::string& text);
// `object` with a YAML patch merged into it.
Value patched(Value object, const std::string& patch);

// The job "j", with a chief and a worker and the uid "job-uid". It was created when FakeClock starts.
Value job_object(const Kind& kind, const std::string& patch = {});
// A patch that gives a job one true condition, as of 00:10:00.
std::string condition(const std::string& type, const std::string& reason = {}, const std::string& message = {});

// Its pods "j-RANK" through their life. They start at 00:01:00 and exit at 00:05:00.
Value unscheduled_pod(int rank, const std::string& patch = {});
Value starting_pod(int rank, const std::string& patch = {});
Value running_pod(int rank, const std::string& patch = {});
Value exited_pod(int rank, int exit_code, const std::string& patch = {});
// A patch for the ContainerStatus of a pod's main container.
std::string container_status(const std::string& fields);

// A line of a log with timestamps, so many seconds after FakeClock starts: log_line("07.5", "text").
std::string log_line(const std::string& seconds, const std::string& text);
// What a kubelet sends of `lines` for the query's sinceTime, tailLines and limitBytes.
std::string log_reply(const Strings& lines, const StringMap& query);

// Keeps lines as "REPLICA: TEXT".
struct LineRecorder : LogSink {
  void write(const LogLine& line) override;
  Strings lines;
};

StringMap query_of(const SentRequest& request);
Response refusal_reply(int status, const std::string& message = "refused");

// The namespace "ns" of https://cluster.test. After the transport's script, it answers from `replies`.
// Without an entry there, a read gets 404 and a write succeeds.
struct Cluster : FakeWorld {
  Cluster();

  // Answers lists of that kind, whatever their selector, at the resourceVersion 10.
  void serve(const Kind& kind, const List& items);
  void serve_object(const Kind& kind, const Value& object);
  void forbid(const Kind& kind);

  [[nodiscard]] std::size_t count_lists(const Kind& kind) const;
  // Each as "PATCH jobs/j BODY".
  [[nodiscard]] Strings writes() const;
  // The newest stream to that path, such as "pods" or "pods/j-0/log". Throws if there is none.
  FakeTransport::Stream& stream(const std::string& path_end);

  Api api;
  // By method and path: "GET /api/v1/nodes".
  std::map<std::string, FakeTransport::Handler> replies;
};

// Ends a stream with that HTTP status, or with 0 as a broken connection.
void end_stream(FakeTransport::Stream& stream, int status);
// A line of a watch.
std::string watch_event(const std::string& type, const Value& object, const std::string& resource_version = "11");

}  // namespace train::k8s::mock
