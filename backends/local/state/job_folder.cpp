#include "backends/local/state/job_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>

#include "backends/local/state/state_files.hpp"
#include "core/base/error.hpp"
#include "core/document/json.hpp"
#include "core/spec/names.hpp"

namespace train::local {
namespace {

void end_without_supervisor(JobRecord& record) {
  const auto outcome = record.outcome.value_or(
      Outcome{.state = State::failed, .reason = "its supervisor process was killed, or this machine restarted"});
  record.status.state = outcome.state;
  record.status.reason = outcome.reason;
  stop_unfinished_replicas(record.status);
  record.outcome.reset();
  record.is_abandoned = true;
}

}  // namespace

Path JobFolder::reserved_record(State state) const {
  return path_ / ("reserved-" + (has_ended(state) ? "ended" : lower(name_of(state))));
}

void JobFolder::reserve_records(const JobRecord& record) const {
  // A record grows by its times, process IDs, exit codes and reason.
  constexpr std::size_t kGrowthOfJob = 3 * kKiB;
  constexpr std::size_t kGrowthOfReplica = 96;
  const auto present_size = to_pretty_json(encode_record(record)).size();
  const auto size = present_size + kGrowthOfJob + (kGrowthOfReplica * record.status.replicas.size());
  for (const auto state : {State::running, State::cancelling, State::succeeded}) {
    allocate_file(reserved_record(state), size);
  }
}

void JobFolder::write(const JobRecord& record) const {
  const auto text = to_pretty_json(encode_record(record));
  const auto state = record.status.state;
  if (has_ended(state)) {
    unlink(reserved_record(State::running).c_str());
    unlink(reserved_record(State::cancelling).c_str());
  }
  if (!write_into_reserve(state, text)) write_file_atomically(record_file(), text);
}

// False if none is left for this state.
bool JobFolder::write_into_reserve(State state, const std::string& text) const {
  const auto path = reserved_record(state);
  const auto reserve = open_if_present(path, O_WRONLY);
  if (!reserve.is_open()) return false;

  reserve.write(text);
  const auto failure = "cannot write " + record_file().string();
  if (ftruncate(reserve.descriptor(), std::ssize(text)) != 0) throw errno_error(failure);
  if (std::rename(path.c_str(), record_file().c_str()) != 0) throw errno_error(failure);
  return true;
}

std::optional<JobRecord> JobFolder::read() const {
  auto record = read_as_stored();
  while (record && !has_ended(record->status.state) && !is_supervised()) {
    // Since it was read, the job may have ended in good order, or even have been replaced.
    const auto instance = record->status.instance;
    record = read_as_stored();
    const bool is_unchanged = record && record->status.instance == instance && !has_ended(record->status.state);
    if (is_unchanged) end_without_supervisor(*record);
  }
  if (!record) return std::nullopt;

  record->status.native_id = path_.filename().string();
  record->status.link = path_.string();
  return record;
}

std::optional<JobRecord> JobFolder::read(const std::string& instance) const {
  auto record = read();
  if (record && record->status.instance != instance) return std::nullopt;
  return record;
}

std::optional<JobRecord> JobFolder::read_as_stored() const {
  const std::string path = record_file();
  const auto file = open_if_present(path, O_RDONLY);
  if (!file.is_open()) return std::nullopt;

  const auto stored = parse_json(file.read_up_to(SIZE_MAX), path).value_or(Value());
  if (stored["version"].integer() != kRecordVersion) {
    const auto* problem = stored.has("version") ? "from a newer train" : "damaged";
    throw Error(ErrorKind::io, fmt::format("{} is {}", path, problem),
                fmt::format("remove the folder {} to forget that job", path_.string()));
  }
  return decode_record(stored);
}

bool JobFolder::is_supervised() const {
  const auto lock = open_if_present(lock_file(), O_RDONLY);
  // Shared, so that two readers do not take each other for the supervisor.
  return lock.is_open() && !try_lock(lock, LOCK_SH);
}

JobFolder folder_of_job(const Path& jobs_folder, const std::string& job_name) {
  return JobFolder(jobs_folder / dns_name(job_name));
}

}  // namespace train::local
