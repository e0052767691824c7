#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/code/bundle.hpp"
#include "core/spec/job_spec.hpp"

namespace train {

constexpr int kTensorFlowPort = 2222;
constexpr int kRendezvousPort = 29500;

// What a backend asks of the launcher, beyond what follows from the job itself.
struct LauncherFeatures {
  // Stay behind as the program's parent: to be process 1 of a container, or for --report.
  bool supervises = false;
  // Sources of the form env:NAME, which hold a URL.
  bool downloads = false;
  // --place tf-config
  bool reads_tf_config = false;
  // --text and --move, where the job has text files.
  bool moves_paths = false;
  // --reuse and --turn
  bool prepares_once = false;
};

// The script that starts each replica of this job. It has only the parts that the job and `features` need.
std::string launcher_script(const JobSpec& spec, const Bundle& bundle, const LauncherFeatures& features);

// Where the replicas listen.
struct Addresses {
  // HOST:PORT for each rank.
  Strings hosts;
  // The port on the first host where PyTorch, XGBoost and JAX ranks meet.
  std::string rendezvous_port = std::to_string(kRendezvousPort);
};

// All that the launcher may set for a framework.
Strings framework_variable_names();
bool sets_tf_config(const JobSpec& spec);
std::string default_python(const JobSpec& spec);

// Zero for a program that does not start through torchrun.
int processes_per_node(const JobSpec& spec, const Bundle& bundle, RoleKind role);
// What starts a replica of `role`, arguments included. For an image's entrypoint, the arguments alone.
Strings program_words(const JobSpec& spec, const Bundle& bundle, RoleKind role, const std::string& python);

// The user's variables, and those of ours that every replica of `role` shares.
StringMap role_variables(const JobSpec& spec, RoleKind role);

bool installs_anything(const JobSpec& spec, const Bundle& bundle);
// Whether there is code to unpack or something to install.
bool needs_preparation(const JobSpec& spec, const Bundle& bundle);

// The launcher's options that follow from the job. A backend adds --rank, the addresses and the place of the code.
Strings launcher_options(const JobSpec& spec, const Bundle& bundle, RoleKind role, const std::string& python);
Strings address_options(const JobSpec& spec, const Addresses& addresses);

// What the launcher would set, for a replica that runs without it. `index` and `rank` may be placeholders that
// the service fills in; an empty one leaves out the variables that need it.
StringMap replica_variables(const JobSpec& spec, const Addresses& addresses, RoleKind role, const std::string& index,
                            const std::string& rank);

}  // namespace train
