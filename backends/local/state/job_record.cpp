#include "backends/local/state/job_record.hpp"

#include "core/backend/record.hpp"

namespace train::local {
namespace {

Value encode_time(const std::optional<Time>& time) { return time ? Value(format_precise_time(*time)) : Value(); }

Value encode_replica(const ReplicaStatus& status) {
  Value stored = Map{{"role", name_of(status.replica.role)},
                     {"index", status.replica.index},
                     {"state", name_of(status.state)},
                     {"exitCode", status.exit_code ? Value(*status.exit_code) : Value()},
                     {"endTime", encode_time(status.end_time)}};
  stored.set_unless_empty("nativeId", status.native_id);
  stored.set_unless_empty("node", status.node);
  return stored;
}

ReplicaStatus decode_replica(const Value& stored) {
  ReplicaStatus status{
      .replica = {.role = parse_role(stored["role"].text()), .index = static_cast<int>(stored["index"].integer())},
      .state = parse_state(stored["state"].text()),
      .end_time = parse_time(stored["endTime"].text()),
      .native_id = stored["nativeId"].text(),
      .node = stored["node"].text()};
  if (stored.has("exitCode")) status.exit_code = static_cast<int>(stored["exitCode"].integer());
  return status;
}

}  // namespace

Value encode_record(const JobRecord& record) {
  const auto& status = record.status;
  List replicas;
  for (const auto& replica : status.replicas) replicas.push_back(encode_replica(replica));

  Value stored = Map{{"version", kRecordVersion},
                     {"name", status.name},
                     {"instance", status.instance},
                     {"digest", status.identity.digest},
                     {"parts", status.identity.parts},
                     {"labels", status.labels},
                     {"state", name_of(status.state)},
                     {"reason", status.reason},
                     {"createTime", encode_time(status.create_time)},
                     {"startTime", encode_time(status.start_time)},
                     {"endTime", encode_time(status.end_time)},
                     {"ttlSeconds", record.ttl ? Value(record.ttl->count()) : Value()},
                     {"replicas", replicas}};
  stored.set_unless_empty("submitter", recorded_submitter(status.record));
  stored.set_unless_empty("jobDir", status.job_dir);
  stored.set_unless_empty("containerEngine", record.container_engine);
  if (status.restarts > 0) stored.set("restarts", status.restarts);
  if (record.outcome) {
    stored.set("outcome", Map{{"state", name_of(record.outcome->state)}, {"reason", record.outcome->reason}});
  }
  return stored;
}

JobRecord decode_record(const Value& stored) {
  JobRecord record;
  record.status = {.name = stored["name"].text(),
                   .instance = stored["instance"].text(),
                   .identity = {.digest = stored["digest"].text(), .parts = stored["parts"].text()},
                   .labels = stored["labels"].text_map(),
                   .state = parse_state(stored["state"].text()),
                   .reason = stored["reason"].text(),
                   .create_time = parse_time(stored["createTime"].text()),
                   .start_time = parse_time(stored["startTime"].text()),
                   .end_time = parse_time(stored["endTime"].text()),
                   .record = record_of_submitter(stored["submitter"].text()),
                   .job_dir = stored["jobDir"].text()};
  for (const auto& replica : stored["replicas"].items()) record.status.replicas.push_back(decode_replica(replica));
  record.status.restarts = static_cast<int>(stored["restarts"].integer());
  record.container_engine = stored["containerEngine"].text();
  if (stored.has("ttlSeconds")) record.ttl = Seconds(stored["ttlSeconds"].integer());
  if (stored.has("outcome")) {
    const auto& outcome = stored["outcome"];
    record.outcome = Outcome{.state = parse_state(outcome["state"].text()), .reason = outcome["reason"].text()};
  }
  return record;
}

}  // namespace train::local
