#include "backends/local/transfers/transfers.hpp"

#include <ranges>
#include <set>

#include "core/launcher/log_format.hpp"
#include "core/os/environment.hpp"

namespace train::local {
namespace {

// The replicas inherit this machine's variables, so those count as the job's too.
Seconds seconds_from_variable(const JobSpec& spec, const std::string& name, Seconds otherwise) {
  constexpr std::int64_t kWeek = 604'800;
  const auto text = spec.env.contains(name) ? spec.env.at(name) : environment_or(name);
  if (text.empty()) return otherwise;
  try {
    return Seconds(parse_integer(text, 1, kWeek));
  } catch (const Error& error) {
    throw error.at(name);
  }
}

// By their paths in `saved_folder`.
std::set<std::string> files_sent_into(const Path& saved_folder, const Job& job, const Path& work) {
  std::set<std::string> names;
  const auto folder_in_code = path_below(work / "code", saved_folder);
  if (!folder_in_code) return names;
  const auto prefix = folder_in_code->empty() ? "" : *folder_in_code + "/";
  for (const auto& [name, file] : job.bundle.files) {
    if (name.starts_with(prefix)) names.insert(name.substr(prefix.size()));
  }
  return names;
}

// The chief's come last, so that of files with one name its own stays.
std::vector<SavedFolder> list_saved_folders(const Job& job, const Plan& plan, const Uri& job_dir,
                                            const JobFolder& folder, const SavedFolderFinder& find_saved_folder,
                                            Time job_time) {
  std::vector<SavedFolder> folders;
  std::set<std::pair<std::string, std::string>> seen;
  const auto replicas = replicas_of(job.spec);
  for (const auto& replica : std::views::reverse(replicas)) {
    for (const auto& saved : plan.body["saveDirs"].items()) {
      const auto source = find_saved_folder(replica, saved["folder"].text());
      const auto target = job_dir.child(saved["savedAs"].text());
      // Replicas share an absolute folder, and any folder if they run in place.
      const bool is_new = seen.emplace(source, target.path).second;
      if (!is_new) continue;
      folders.push_back({.name = saved["path"].text(),
                         .source = source,
                         .target = target,
                         .job_time = job_time,
                         .sent_files = files_sent_into(source, job, folder.work(replica))});
    }
  }
  return folders;
}

}  // namespace

std::optional<Uri> job_dir_of(const Job& job) {
  if (job.results) return job.results;
  const auto& job_dir = job.spec.job_dir;
  if (job_dir.empty()) return std::nullopt;
  return is_remote(job_dir) ? try_parse_uri(job_dir) : Uri{.path = job_dir};
}

Transfers plan_transfers(const Job& job, const Plan& plan, const JobStatus& status, const JobFolder& folder,
                         const SavedFolderFinder& find_saved_folder) {
  Transfers transfers;
  for (const auto& copy : plan.body["copies"].items()) {
    transfers.copied_mounts.push_back(
        {.source = copy["source"].text(), .path = copy["path"].text(), .folder = copy["folder"].text()});
  }

  if (const auto job_dir = job_dir_of(job)) {
    transfers.job_dir = *job_dir;
    transfers.saved_folders =
        list_saved_folders(job, plan, *job_dir, folder, find_saved_folder, status.create_time.value_or(Time()));
    if (job.spec.keeps_logs) {
      transfers.kept_logs = job_dir->child(std::string(kKeptLogsFolder)).child(status.name).child(status.instance);
    }
  }

  const bool copies_anything = transfers.kept_logs || !transfers.saved_folders.empty() || plan.body.has("copies");
  if (!copies_anything) return transfers;
  transfers.save_interval = seconds_from_variable(job.spec, "TRAIN_SAVE_SECONDS", transfers.save_interval);
  transfers.retry_time = seconds_from_variable(job.spec, "TRAIN_RETRY_SECONDS", transfers.retry_time);
  return transfers;
}

}  // namespace train::local
