#pragma once

#include <string>
#include <vector>

#include "backends/common/kubernetes/native/pod.hpp"

// A volume of a ConfigMap that is in the job's own file. The ConfigMap is not created, since an older one of that name
// would then decide what runs. Its files travel with the job instead.
namespace train::k8s {

struct ConfigFile {
  // Within the volume.
  std::string path;
  std::string text;
  // Null for the usual one.
  Value mode;
};

// `source` is the volume's `configMap`.
std::vector<ConfigFile> files_of_config_map(const Field& source, const Field& config_map);

// Puts the files into the pod's annotations, and returns the volume source that shows those as the same files.
Value as_annotation_volume(const std::string& volume_name, const std::vector<ConfigFile>& files, PodImport& pod);

// Shell text that writes `file` to `path`, which is a word for the shell.
std::string command_to_write(const ConfigFile& file, const std::string& path);

}  // namespace train::k8s
