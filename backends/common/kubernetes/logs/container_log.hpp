#pragma once

#include <optional>
#include <string>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/logs/log_cursor.hpp"
#include "core/backend/status.hpp"

// What reading logs once and following them have in common: which log to read, and how to ask for it.
namespace train::k8s {

// The log of one run of one container.
struct ContainerLog {
  std::string replica;
  std::string pod;
  std::string pod_uid;
  std::string container;
  // How many runs came before this one.
  std::int64_t restarts = 0;
  // Which run of its replica it is. See attempts.hpp.
  int attempt = 0;
  // Both are false while the container waits to be restarted.
  bool running = false;
  bool terminated = false;
  // It is the run before the container's current one.
  bool previous = false;
  bool is_being_deleted = false;
  // It began with kStartLine.
  bool has_start_line = false;
  // By the node's clock, in whole seconds.
  std::optional<Time> start_time;
  std::optional<Time> end_time;

  // Tells this run from those before and after a restart, and from a later pod of the same name.
  [[nodiscard]] std::string run_id() const;
};

// The log of the pod's main container, or of the init container that kept it from starting.
// Nothing if the pod has no log yet, or the query leaves its replica out.
std::optional<ContainerLog> find_container_log(const JobStatus& job, const Value& pod, const LogQuery& query);

// The log of the run that crashed, if the main container is running again. A node keeps no earlier ones.
std::optional<ContainerLog> find_previous_log(const JobStatus& job, const Value& pod, const LogQuery& query);

// Its URL path on the API server.
std::string log_path(const Api& api, const ContainerLog& log);
// `query` with what selects this run of the container.
StringMap for_run(const ContainerLog& log, StringMap query);

// The query for just the timestamp of the first line that the node serves, or of the first of its last `lines`.
StringMap timestamp_query(const ContainerLog& log, std::optional<std::int64_t> lines = std::nullopt);
// What the reply to that query says. Nothing if the log is empty.
std::optional<Time> read_timestamp(std::string_view reply);

// Makes `cursor` resume from the end of the log, which costs about 27 small requests. Does nothing if one fails.
void resume_from_end(Api& api, const ContainerLog& log, LogCursor& cursor);

}  // namespace train::k8s
