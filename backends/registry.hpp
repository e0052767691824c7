#pragma once

#include <string_view>
#include <vector>

#include "core/backend/backend.hpp"

namespace train {

// In the order in which help and the manual list them.
const std::vector<const Backend*>& backends();
Strings backend_names();
// Throws for an unknown name.
const Backend& find_backend(std::string_view name);

// The backend that runs jobs on this machine.
const Backend& local_backend();

// The backend that reaches the volume of `location` when none is chosen.
const Backend& default_volume_backend(const std::string& location);

// Reads the job file of any service. Nothing for one of another kind, such as train's own or gcloud's.
// `name` is the file's path, or "stdin".
std::optional<NativeJob> read_native_file(const std::string& name, const std::string& text,
                                          const NativeRequest& request);
// Whether a file that looks like a program is in fact a job file, as a batch script of Slurm is.
bool is_native_script(const std::string& name, const std::string& text);

// For completion: the values of a backend's setting that this machine's files name. `given` has the other settings.
Strings known_values(const Setting& setting, const SettingValues& given);

}  // namespace train
