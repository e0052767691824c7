#include "core/launcher/results.hpp"

namespace train {

std::string saved_folder_name(const std::string& save_dir) {
  bool is_below_program = !save_dir.starts_with('/');
  Strings names;
  for (const auto& name : split(save_dir, "/")) {
    if (name.empty() || name == ".") continue;
    if (name != "..") {
      names.push_back(name);
    } else if (!names.empty()) {
      names.pop_back();
    } else {
      is_below_program = false;
    }
  }
  return is_below_program || names.empty() ? join(names, "/") : names.back();
}

Strings results_options(const JobSpec& spec, const std::string& job_dir_location, const std::string& instance_file) {
  if (!spec.keeps_logs && spec.save_dirs.empty()) return {};

  Strings options{"--results", job_dir_location};
  if (spec.keeps_logs) {
    append(options, {"--keep-logs", spec.name, "--instance-file", instance_file});
    for (const auto& secret : spec.secrets) append(options, {"--mask", secret.first});
  }
  for (const auto& folder : spec.save_dirs) {
    append(options, {"--save-dir", folder, "--save-as", saved_folder_name(folder)});
  }
  return options;
}

Strings copy_in_options(const std::string& source_location, const std::string& path) {
  return {"--copy-from", source_location, "--copy-to", path};
}

}  // namespace train
