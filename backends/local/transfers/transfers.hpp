#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/local/state/job_folder.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/storage/uri.hpp"

// What is copied for a local job: in before its program starts, and out to its job dir.
namespace train::local {

// A --mount with mode=copy.
struct CopiedMount {
  std::string source;
  // As the user wrote it.
  std::string path;
  // Where the copy really is.
  Path folder;
};

// One replica's --save-dir.
struct SavedFolder {
  // As the user wrote it.
  std::string name;
  Path source;
  Uri target;
  // Files that are older than the job, or that came with its code, are saved only once the program has changed them.
  Time job_time;
  std::set<std::string> sent_files;
};

struct Transfers {
  std::vector<CopiedMount> copied_mounts;
  std::vector<SavedFolder> saved_folders;
  // The folder that gets one of its own for each replica's logs. Nothing if they are not kept.
  std::optional<Uri> kept_logs;
  Uri job_dir;
  Seconds save_interval{180};
  // How long a copy that the job has to wait for is retried while its store is away.
  Seconds retry_time{90};
};

// Nothing if the job has no job dir, or one in a store that train cannot open.
std::optional<Uri> job_dir_of(const Job& job);

// Where on this machine a replica has a --save-dir.
using SavedFolderFinder = std::function<std::string(const Replica& replica, const std::string& save_dir)>;

Transfers plan_transfers(const Job& job, const Plan& plan, const JobStatus& status, const JobFolder& folder,
                         const SavedFolderFinder& find_saved_folder);

}  // namespace train::local
