#include "backends/local/state/last_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "backends/local/state/log_file.hpp"
#include "backends/local/state/state_files.hpp"

namespace train::local {
namespace {

constexpr std::string_view kLastOutputHeader = "version 1\n";
// An RFC 3339 time with nanoseconds.
constexpr std::size_t kTimeLength = 30;

std::size_t offset_of_time(std::size_t rank) { return kLastOutputHeader.size() + (rank * (kTimeLength + 1)); }

void try_to_write_at(const File& file, std::size_t offset, std::string_view text) {
  [[maybe_unused]] const auto written = pwrite(file.descriptor(), text.data(), text.size(), static_cast<off_t>(offset));
}

void search_end_of_log(const JobFolder& folder, JobStatus& job) {
  constexpr std::uint64_t kSearchedBytes = 256 * kKiB;
  const auto log = open_if_present(folder.log(), O_RDONLY);
  if (!log.is_open()) return;

  const auto start = log.size() - std::min(log.size(), kSearchedBytes);
  std::map<std::string, std::optional<Time>> times;
  for (const auto& entry : split(log.read_at(start, kSearchedBytes), "\n")) {
    const auto line = parse_log_entry(entry);
    if (line && line->time) times[std::string(line->replica)] = line->time;
  }
  for (auto& replica : job.replicas) replica.last_output_time = times[replica.replica.name()];
}

}  // namespace

LastOutputWriter::LastOutputWriter(const JobFolder& folder)
    : file_(open(folder.last_output().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR),
            folder.last_output()) {
  try_to_write_at(file_, 0, kLastOutputHeader);
}

void LastOutputWriter::note(std::size_t rank, Time time) const {
  try_to_write_at(file_, offset_of_time(rank), format_precise_time(time) + "\n");
}

void read_last_output(const JobFolder& folder, JobStatus& job) {
  const auto file = open_if_present(folder.last_output(), O_RDONLY);
  if (!file.is_open() || file.read_at(0, kLastOutputHeader.size()) != kLastOutputHeader) {
    search_end_of_log(folder, job);
    return;
  }

  for (std::size_t rank = 0; rank < job.replicas.size(); ++rank) {
    job.replicas[rank].last_output_time = parse_time(file.read_at(offset_of_time(rank), kTimeLength));
  }
}

}  // namespace train::local
