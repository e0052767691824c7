#pragma once

#include <map>
#include <string>
#include <vector>

#include "backends/local/transfers/helper_process.hpp"
#include "backends/local/transfers/transfers.hpp"

namespace train::local {

// Copies one --save-dir to the job dir, again and again, while a program writes to it. Unlike copy_tree, it goes on
// after a file that is being written, and knows which files it has sent without reading them.
class FolderSaver {
 public:
  // `stores` must outlive this.
  FolderSaver(Stores& stores, SavedFolder folder, Uri job_dir);

  // Sends the files that are new or changed, and returns how many the job has written. If one fails, the others are
  // still tried, unless the store is away.
  std::size_t save();

  [[nodiscard]] const std::string& name() const { return folder_.name; }

 private:
  std::vector<Entry> list_files();
  [[nodiscard]] bool is_inherited(const std::string& name) const;
  void save_files(const std::vector<Entry>& files, std::size_t threads, std::vector<Error>& errors);
  // Returns the version that is now known to be saved, or "".
  std::string save_file(const std::string& name);

  SavedFolder folder_;
  Uri job_dir_;
  Store& this_machine_;
  Store& store_;
  // By file name.
  StringMap saved_versions_;
};

// The work of the helper that saves the job's folders. After `start` it saves them from time to time. It answers
// `finish` with a last save, and `done` or `failed`. It also makes that save if the supervisor is killed.
void save_folders(const HelperContext& helper, const Transfers& transfers);

}  // namespace train::local
