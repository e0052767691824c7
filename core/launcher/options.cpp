#include "core/launcher/options.hpp"

#include "core/launcher/frameworks.hpp"
#include "core/launcher/metrics.hpp"
#include "core/launcher/variables.hpp"
#include "core/spec/replicas.hpp"

namespace train {
namespace {

void add_if_set(Strings& options, const char* name, const std::string& value) {
  if (!value.empty()) append(options, {name, value});
}

void add_install_options(Strings& options, const Code& code, const Bundle& bundle) {
  const auto& dependencies = bundle.dependencies;
  add_if_set(options, "--setup", code.setup);
  add_if_set(options, "--conda-file", dependencies.conda_file);
  add_if_set(options, dependencies.uv_project_is_locked ? "--uv-locked-project" : "--uv-project",
             dependencies.uv_project);
  add_if_set(options, "--without-uv", dependencies.without_uv);
  add_if_set(options, "--subfolder", dependencies.subfolder);
  add_if_set(options, "--requirements-there", dependencies.requirements_in_subfolder);
  for (const auto& file : dependencies.requirements_files) append(options, {"--requirements", file});
  for (const auto& requirement : code.extra_requirements) append(options, {"--require", requirement});
  for (const auto& package : bundle.packages) append(options, {"--package", package});

  add_if_set(options, bundle.project.is_optional ? "--optional-project" : "--project", bundle.project.folder);
  add_if_set(options, "--project-version", bundle.project.version);
}

}  // namespace

Strings launcher_options(const JobSpec& spec, const Bundle& bundle, RoleKind role, const std::string& python) {
  Strings options{"--roles", role_layout(spec)};
  if (spec.framework != Framework::none) append(options, {"--framework", name_of(spec.framework)});
  if (spec.tf_master) append(options, {"--tf-chief", "master"});
  if (python != "python3") append(options, {"--python", python});
  for (const auto& name : framework_variable_names()) {
    if (is_set_by_user(spec, role, name)) append(options, {"--keep", name});
  }

  add_install_options(options, spec.code, bundle);
  add_if_set(options, "--import-folder", bundle.import_folder);
  add_if_set(options, "--start-in", spec.code.start_folder);
  for (const auto& folder : collects_metrics(spec, bundle) ? spec.metrics_dirs : Strings())
    append(options, {"--metrics-dir", folder});
  return options;
}

Strings sharing_options(const Bundle& bundle, const std::string& code_digest, const std::string& environments_folder) {
  Strings options{"--environments", environments_folder};
  for (const auto& file : bundle.dependencies.inputs) append(options, {"--input", "./" + file});
  if (bundle.dependencies.include_code) append(options, {"--input-digest", code_digest});
  return options;
}

Strings address_options(const JobSpec& spec, const Addresses& addresses) {
  // Only TF_CONFIG lists every host.
  Strings options{"--hosts", sets_tf_config(spec) ? join(addresses.hosts, ",") : addresses.hosts.at(0)};
  if (addresses.rendezvous_port != std::to_string(kRendezvousPort)) {
    append(options, {"--port", addresses.rendezvous_port});
  }
  return options;
}

}  // namespace train
