#include "unit/backends/common/kubernetes/mock_cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "core/http/url.hpp"

namespace train::k8s::mock {
namespace {

std::string path_of(const SentRequest& request) { return parse_url(request.url).path; }

FakeTransport::Handler always(const Response& response) {
  return [response](const SentRequest&) { return response; };
}

}  // namespace

Value yaml(const std::string& text) { return parse_document(text, "test"); }

Value patched(Value object, const std::string& patch) {
  if (!patch.empty()) merge_into(object, yaml(patch));
  return object;
}

Value job_object(const Kind& kind, const std::string& patch) {
  auto job = yaml(R"(
    metadata:
      name: j
      uid: job-uid
      creationTimestamp: "2026-01-01T00:00:00Z"
      labels: {app.kubernetes.io/managed-by: train, train/job: j}
      annotations: {train/name: j, train/format: "1", train/roles: "chief:1,worker:1"})");
  job.set("kind", kind.name);
  return patched(job, patch);
}

std::string condition(const std::string& type, const std::string& reason, const std::string& message) {
  const Value entry = Map{{"type", type},
                          {"status", "True"},
                          {"reason", reason},
                          {"message", message},
                          {"lastTransitionTime", "2026-01-01T00:10:00Z"}};
  return "status: {conditions: [" + to_json(entry) + "]}";
}

std::string container_status(const std::string& fields) {
  return "status: {containerStatuses: [{name: main, " + fields + "}]}";
}

Value unscheduled_pod(int rank, const std::string& patch) {
  const std::string text = R"(
    kind: Pod
    metadata:
      name: j-RANK
      uid: pod-uid-RANK
      creationTimestamp: "2026-01-01T00:00:00Z"
      annotations: {batch.kubernetes.io/job-completion-index: "RANK"}
    spec: {containers: [{name: main}]}
    status: {phase: Pending})";
  return patched(yaml(replace_all(text, "RANK", std::to_string(rank))), patch);
}

Value starting_pod(int rank, const std::string& patch) {
  const auto pod = unscheduled_pod(rank, R"(
    spec: {nodeName: node-a}
    status:
      containerStatuses: [{name: main, image: "img:1", restartCount: 0, state: {waiting: {reason: ContainerCreating}}}])");
  return patched(pod, patch);
}

Value running_pod(int rank, const std::string& patch) {
  const auto pod = starting_pod(rank, R"(
    status:
      phase: Running
      containerStatuses: [{name: main, state: {waiting: null, running: {startedAt: "2026-01-01T00:01:00Z"}}}])");
  return patched(pod, patch);
}

Value exited_pod(int rank, int exit_code, const std::string& patch) {
  auto pod = starting_pod(rank, container_status(R"(state: {waiting: null, terminated: {
      startedAt: "2026-01-01T00:01:00Z", finishedAt: "2026-01-01T00:05:00Z", exitCode: )" +
                                                 std::to_string(exit_code) + "}}"));
  pod.slot("status").set("phase", exit_code == 0 ? "Succeeded" : "Failed");
  return patched(pod, patch);
}

std::string log_line(const std::string& seconds, const std::string& text) {
  return fmt::format("2026-01-01T00:00:{}Z {}\n", seconds, text);
}

std::string log_reply(const Strings& lines, const StringMap& query) {
  const auto total = static_cast<std::int64_t>(lines.size());
  const auto tail = std::min(to_integer(lookup(query, "tailLines")).value_or(total), total);
  const auto since = parse_time(lookup(query, "sinceTime"));

  std::string reply;
  for (const auto& line : Strings(lines.end() - tail, lines.end())) {
    const auto time = parse_time(cut(line, " ").first);
    if (!since || time >= since) reply += line;
  }
  const auto limit = to_integer(lookup(query, "limitBytes"));
  return limit ? reply.substr(0, *limit) : reply;
}

void LineRecorder::write(const LogLine& line) { lines.push_back(fmt::format("{}: {}", line.replica, line.text)); }

StringMap query_of(const SentRequest& request) { return decode_query(parse_url(request.url).query); }

Response refusal_reply(int status, const std::string& message) {
  return {.status = status, .body = to_json(Map{{"kind", "Status"}, {"message", message}})};
}

Cluster::Cluster() : api({.context = "lab", .server = "https://cluster.test", .name_space = "ns"}, context) {
  transport.otherwise([this](const SentRequest& request) {
    const auto key = request.method + " " + path_of(request);
    if (replies.contains(key)) return replies.at(key)(request);
    return request.method == "GET" ? refusal_reply(404) : Response{.status = 200, .body = "{}"};
  });
}

void Cluster::serve(const Kind& kind, const List& items) {
  const Value list = Map{{"metadata", Map{{"resourceVersion", "10"}}}, {"items", items}};
  replies["GET " + api.path(kind)] = always({.status = 200, .body = to_json(list)});
}

void Cluster::serve_object(const Kind& kind, const Value& object) {
  replies["GET " + api.path(kind, name_of_object(object))] = always({.status = 200, .body = to_json(object)});
}

void Cluster::forbid(const Kind& kind) { replies["GET " + api.path(kind)] = always(refusal_reply(403)); }

std::size_t Cluster::count_lists(const Kind& kind) const {
  return std::ranges::count(transport.requests(), api.path(kind), path_of);
}

Strings Cluster::writes() const {
  Strings found;
  for (const auto& request : transport.requests()) {
    if (request.method == "GET") continue;
    found.push_back(fmt::format("{} {} {}", request.method, cut(path_of(request), "/ns/").second, request.body));
  }
  return found;
}

FakeTransport::Stream& Cluster::stream(const std::string& path_end) {
  FakeTransport::Stream* newest = nullptr;
  for (const auto& opened : transport.streams()) {
    if (path_of(opened->request).ends_with("/" + path_end)) newest = opened.get();
  }
  if (!newest) throw std::logic_error("no stream was opened to " + path_end);
  return *newest;
}

void end_stream(FakeTransport::Stream& stream, int status) {
  stream.ending = true;
  if (status != 0) stream.response = refusal_reply(status);
}

std::string watch_event(const std::string& type, const Value& object, const std::string& resource_version) {
  auto changed = object;
  changed.slot("metadata").set("resourceVersion", resource_version);
  return to_json(Map{{"type", type}, {"object", changed}}) + "\n";
}

}  // namespace train::k8s::mock
