#include "core/submit/job_uri.hpp"

#include <fmt/format.h>

#include "core/backend/record.hpp"
#include "core/base/error.hpp"
#include "core/storage/uri.hpp"

namespace train {
namespace {

constexpr std::string_view kJobScheme = "job://";
constexpr const char* kJobUriAdvice = "use that job's job dir, which `train status NAME` shows";

bool is_job_uri(std::string_view text) { return lower(text.substr(0, kJobScheme.size())) == kJobScheme; }

// As a word, or after the "=" of a flag; but not as the end of another scheme.
bool mentions_job_uri(const std::string& text) {
  const auto start = text.find(kJobScheme);
  return start != std::string::npos && (start == 0 || !only_alnum_or(text.substr(start - 1, 1), "+-."));
}

Error no_job_dir_error(const JobStatus& job) {
  const auto& spec = recorded_spec(job.record);
  const auto& given = spec["jobDir"].text();
  constexpr const char* kAdvice = "to keep a job's files, submit it with a --job-dir in a bucket, a share or a PVC";
  if (!given.empty() && !is_remote(given)) {
    return {ErrorKind::rejected,
            fmt::format("the job dir of job {} is {} on each replica's own disk, which train cannot reach", job.name,
                        given),
            kAdvice};
  }
  if (!given.empty()) {
    return {ErrorKind::rejected,
            fmt::format("the job dir of job {}, {}, is in no store that train knows", job.name, given)};
  }
  if (spec.empty()) {
    return {ErrorKind::rejected, fmt::format("job {} has no job dir on record", job.name),
            "if it was submitted with one, name that location instead"};
  }
  return {ErrorKind::rejected, fmt::format("job {} has no job dir", job.name), kAdvice};
}

void refuse_job_uri(const std::string& location, std::string_view flag) {
  if (!is_job_uri(location)) return;
  throw usage_error(fmt::format("{}: {} works only with `train cp` and `train ls`", flag, location), kJobUriAdvice);
}

void warn_of_job_uris(const Strings& texts, Notices& notices) {
  for (const auto& text : texts) {
    if (!mentions_job_uri(text)) continue;
    notices.ignored(
        fmt::format("job:// works only with `train cp` and `train ls`, so the program gets '{}' as it is; {}", text,
                    kJobUriAdvice));
  }
}

void warn_of_job_uris(const StringMap& variables, Notices& notices) {
  for (const auto& [name, value] : variables) warn_of_job_uris(Strings{value}, notices);
}

}  // namespace

std::optional<JobUri> parse_job_uri(const std::string& text) {
  if (!is_job_uri(text)) return std::nullopt;
  const auto [job, path] = cut(text.substr(kJobScheme.size()), "/");
  if (job.empty()) throw usage_error(fmt::format("'{}' names no job", text), "write job://NAME/PATH");

  Strings segments;
  for (const auto& segment : split(path, "/")) {
    if (segment == "..") throw usage_error(fmt::format("'{}' has '..', but must stay inside the job dir", text));
    if (!segment.empty() && segment != ".") segments.push_back(segment);
  }
  return JobUri{.job = job, .path = join(segments, "/"), .ends_in_slash = segments.empty() || text.ends_with('/')};
}

std::string locate_in_job_dir(const JobUri& uri, const JobStatus& job) {
  const auto job_dir = job.job_dir.empty() ? std::nullopt : try_parse_uri(job.job_dir);
  if (!job_dir) throw no_job_dir_error(job);
  return job_dir->child(uri.path).text() + (uri.ends_in_slash ? "/" : "");
}

void check_for_job_uris(const JobSpec& spec, Notices& notices) {
  refuse_job_uri(spec.job_dir, "--job-dir");
  refuse_job_uri(spec.staging, "--staging-bucket");
  for (const auto& mount : spec.mounts) refuse_job_uri(mount.source, "--mount");
  for (const auto& [from, to] : spec.path_map) refuse_job_uri(to, "--map");
  for (const auto& package : spec.code.packages) refuse_job_uri(package, "--packages");
  for (const auto& file : spec.code.files) refuse_job_uri(file.path, "--file");
  for (const auto& folder : spec.save_dirs) refuse_job_uri(folder, "--save-dir");

  warn_of_job_uris(spec.program.words, notices);
  warn_of_job_uris(spec.args, notices);
  warn_of_job_uris(spec.env, notices);
  for (const auto& [kind, role] : spec.roles) {
    if (role.program) warn_of_job_uris(role.program->words, notices);
    if (role.args) warn_of_job_uris(*role.args, notices);
    warn_of_job_uris(role.env, notices);
  }
}

}  // namespace train
