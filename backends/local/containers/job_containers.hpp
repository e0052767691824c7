#pragma once

#include <map>
#include <string>

#include "backends/local/containers/run_command.hpp"
#include "backends/local/settings.hpp"
#include "core/backend/job.hpp"

namespace train::local {

// The containers of a job that is about to start.
class JobContainers {
 public:
  // Finds the engine, pulls the images and creates the job dir. `job` must outlive this.
  JobContainers(const Job& job, const Settings& settings, JobFolder folder, Reporter& reporter);

  [[nodiscard]] const ContainerEngine& engine() const { return engine_; }
  // `variables` are the job's own.
  [[nodiscard]] Container container_of(const Replica& replica, const std::string& instance, StringMap variables) const;
  // Where on this machine a replica's --save-dir is.
  [[nodiscard]] std::string saved_folder(const Replica& replica, const std::string& save_dir) const;
  // The folders in the job's own that have to be there before a container can start, relative to that.
  [[nodiscard]] Strings own_folders() const;

 private:
  [[nodiscard]] std::string path_inside(const Replica& replica, const std::string& save_dir) const;
  [[nodiscard]] Binds binds_of(const Replica& replica) const;

  const Job& job_;
  JobFolder folder_;
  ContainerEngine engine_;
  // Empty without --work-dir.
  std::string work_dir_;
  Binds shared_binds_;
  // Where the programs of each image start.
  std::map<std::string, std::string> image_folders_;
};

// Warns of each argument that names a file of the user's which the containers will not see.
void warn_of_unmounted_paths(const Job& job, const Settings& settings, Notices& notices);

}  // namespace train::local
