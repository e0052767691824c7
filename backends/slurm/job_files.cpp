#include "backends/slurm/job_files.hpp"

#include <fmt/format.h>

#include "core/base/number.hpp"
#include "core/document/json.hpp"

namespace train::slurm {
namespace {

std::optional<TimedText> parse_timed(const std::string& line) {
  const auto [number, text] = cut(line, " ");
  const auto time = parse_epoch(number);
  return time ? std::optional(TimedText{.time = *time, .text = trim(text)}) : std::nullopt;
}

// `path` is below the job's folder.
void add_file_line(JobFiles& files, const Strings& path, const std::string& line) {
  constexpr std::int64_t kMaxAttempts = 1'000'000;
  const auto& name = path.back();
  if (name == "job.json") files.job = parse_json(line).value_or(Map{{"damaged", true}});
  if (name == "id") files.id = line;
  if (name == "cluster") files.cluster = line;
  if (name == "cancelled") files.cancelled = parse_timed(line);
  if (name == "ended") files.ended = parse_timed(line);
  if (name == "slurm-state") files.slurm_state = parse_timed(line);
  if (name == "slurm.out") files.messages.push_back(line);

  const auto number = path.size() == 3 ? to_integer(path[1]).value_or(0) : 0;
  const auto timed = parse_timed(line);
  if (number < 1 || number > kMaxAttempts || !timed) return;
  auto& attempt = files.attempts[static_cast<int>(number)];
  const auto [replica, extension] = cut(name, ".");
  (extension == "start" ? attempt.starts : attempt.exits)[replica] = *timed;
}

}  // namespace

bool JobFiles::are_final() const { return slurm_state || (ended && (ended->text != "stopped" || cancelled)); }

// `ended` is read first, so that the files of the replicas are at least as new.
std::string reading_script(const std::string& jobs_folder, const std::string& only) {
  return fmt::format(R"sh(cd {} 2>/dev/null || exit 0
set -- {}
[ -d "$1" ] || exit 0
find "$@" -maxdepth 1 \( -name job.json -o -name id -o -name cluster -o -name cancelled -o -name ended -o -name slurm-state \) -exec grep -asH '' {{}} +
find "$@" -maxdepth 3 -name work -prune -o \( -name '*.start' -o -name '*.exit' \) -exec grep -asH '' {{}} + \
  -o -name slurm.out -exec grep -asHi -m 500 -e error -e fatal -e cannot {{}} +
exit 0)sh",
                     shell_quote(jobs_folder), only.empty() ? "*" : shell_quote(only));
}

std::map<std::string, JobFiles> parse_job_files(const std::string& output) {
  std::map<std::string, JobFiles> jobs;
  for (const auto& line : split(output, "\n")) {
    const auto [file, text] = cut(line, ":");
    const auto [folder, path] = cut(file, "/");
    if (!path.empty()) add_file_line(jobs[folder], split(path, "/"), text);
  }
  std::erase_if(jobs, [](const auto& entry) { return entry.second.job.is_null(); });
  return jobs;
}

std::optional<Time> parse_epoch(const std::string& text) { return time_from_epoch(to_number(trim(text)).value_or(0)); }

}  // namespace train::slurm
