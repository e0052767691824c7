#include "core/launcher/options.hpp"

#include "core/launcher/frameworks.hpp"
#include "core/launcher/variables.hpp"
#include "core/spec/replicas.hpp"

namespace train {

Strings launcher_options(const JobSpec& spec, const Bundle& bundle, RoleKind role, const std::string& python) {
  Strings options{"--roles", role_layout(spec)};
  if (spec.framework != Framework::none) append(options, {"--framework", name_of(spec.framework)});
  if (spec.tf_master) append(options, {"--tf-chief", "master"});
  if (python != "python3") append(options, {"--python", python});
  for (const auto& name : framework_variable_names()) {
    if (is_set_by_user(spec, role, name)) append(options, {"--keep", name});
  }

  if (!spec.code.setup.empty()) append(options, {"--setup", spec.code.setup});
  if (!bundle.requirements.empty()) append(options, {"--requirements", bundle.requirements});
  for (const auto& package : bundle.packages) append(options, {"--package", package});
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
