#pragma once

#include <set>
#include <string>

#include "core/code/bundle.hpp"
#include "core/spec/job_spec.hpp"

// Which of the launcher's parts a job needs.
namespace train {

// What a backend asks of the launcher, beyond what follows from the job itself.
struct LauncherFeatures {
  // Stay as the program's parent when the launcher is process 1 of a container.
  bool supervises = false;
  // Begins the log with the value of $TRAIN_START_LINE.
  bool prints_start_line = false;
  // Sources of the form env:NAME, which hold a URL.
  bool downloads = false;
  // --place tf-config
  bool reads_tf_config = false;
  // --text and --move, if the job has text files.
  bool moves_paths = false;
  // --reuse and --turn, if the job installs anything.
  bool prepares_once = false;
  // --environments, if the job's environment can be shared.
  bool shares_environments = false;
  // --report, for a service that records no exit codes. It implies `supervises`.
  bool reports_exit_code = false;
  // Ends unfinished lines with a soft break (see log_format.hpp), for a service that passes on only whole lines.
  // The launcher then stays as the program's parent, as it does with the next two.
  bool relays_output = false;
  // --keep-logs. It implies `relays_output`.
  bool keeps_logs = false;
  // --save-dir
  bool saves_folders = false;
  // --copy-from and --copy-to
  bool copies_in = false;
  // Whether --results or a --copy-from names a grant, rather than a path.
  bool uses_grants = false;
};

bool installs_anything(const JobSpec& spec, const Bundle& bundle);
// Not if the job has --setup, which may do anything, or installs its own code with -e.
bool can_share_environment(const JobSpec& spec, const Bundle& bundle);
// Whether there is code to unpack or something to install.
bool needs_preparation(const JobSpec& spec, const Bundle& bundle);

// A part is named after its file, parts/NAME.sh. One script serves all the roles of a job.
using LauncherParts = std::set<std::string>;
LauncherParts launcher_parts(const JobSpec& spec, const Bundle& bundle, const LauncherFeatures& features);

}  // namespace train
