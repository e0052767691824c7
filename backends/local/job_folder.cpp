#include "backends/local/job_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdint>

#include "core/base/error.hpp"
#include "core/document/json.hpp"

namespace train::local {

void JobFolder::write(const JobRecord& record) const {
  write_file_atomically(record_file(), to_pretty_json(encode_record(record)));
}

std::optional<JobRecord> JobFolder::read() const {
  // The lock is tested before the record is read, so a supervisor that ends in between is not taken for dead.
  const bool was_supervised = is_supervised();
  auto record = read_as_stored();
  if (!record) return std::nullopt;

  auto& status = record->status;
  status.native_id = path_.filename().string();
  status.link = path_.string();

  // It is tested again, because the job may have been created after the first test.
  const bool is_abandoned = !has_ended(status.state) && !was_supervised && !is_supervised();
  if (is_abandoned) {
    status.state = State::failed;
    status.reason = "its supervisor process was killed, or this machine restarted";
    stop_unfinished_replicas(status);
  }
  return record;
}

std::optional<JobRecord> JobFolder::read_as_stored() const {
  const std::string path = record_file();
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
    throw errno_error("cannot read " + path);
  }
  const File file(descriptor, path);

  const auto stored = parse_json(file.read_up_to(SIZE_MAX), path).value_or(Value());
  if (stored["version"].integer() != kRecordVersion) {
    const auto* problem = stored.has("version") ? "from a newer train" : "damaged";
    throw Error(ErrorKind::io, fmt::format("{} is {}", path, problem),
                fmt::format("remove the folder {} to forget that job", path_.string()));
  }
  return decode_record(stored);
}

File JobFolder::lock() const {
  auto file = File::open_with(lock_file(), O_RDWR | O_CREAT);
  if (flock(file.descriptor(), LOCK_EX) != 0) throw errno_error("cannot lock " + path_.string());
  return file;
}

bool JobFolder::is_supervised() const {
  const std::string path = lock_file();
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  if (!file.is_open()) return false;

  // Shared, so that two readers do not take each other for the supervisor.
  const bool got_lock = flock(file.descriptor(), LOCK_SH | LOCK_NB) == 0;
  return !got_lock;
}

}  // namespace train::local
