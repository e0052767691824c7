#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/common/native/import.hpp"
#include "backends/common/native/script.hpp"

namespace train::batch_ai {

// Microsoft's client reads the keys of a job.json in any case.
Fields job_json_fields(const Field& map, const Strings& known_keys);

// The storage of a job.json: what the job mounts, what it expects its cluster to mount, and the folders in those.
class StorageReader {
 public:
  explicit StorageReader(JobImport& import) : import_(import) {}

  // Returns the shell text that sets the variables for all of it.
  Prelude read(const Fields& properties);

 private:
  // One mount, under the root that `root_variable` names.
  struct Folder {
    std::string root_variable;
    std::string name;
    // Where the replica has it.
    std::string path;
    bool is_supplied = false;
  };

  void read_job_volumes(const Field& volumes);
  void read_job_volume(const Field& volume, bool is_share);
  std::string with_account(const Field& field);
  void read_credentials(const Field& credentials);
  void find_cluster_folders(const Field& field);
  void add_cluster_folder(const Field& field, const std::string& name);
  void read_log_folder(const Field& field);
  void link_folders(const std::string& root_variable, Prelude& prelude);
  void read_directories(const Fields& properties, Prelude& prelude);

  JobImport& import_;
  std::vector<Folder> folders_;
  // Whether the user has put other data in the place of one of the cluster's mounts.
  bool moves_cluster_folder_ = false;
};

}  // namespace train::batch_ai
