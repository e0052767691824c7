#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/flags/flag_table.hpp"
#include "cli/flags/flag_value.hpp"
#include "cli/gcloud/dialect.hpp"
#include "cli/output/terminal.hpp"
#include "cli/targets/choice.hpp"
#include "core/backend/context.hpp"
#include "core/os/time_limit.hpp"

namespace train::cli {

// What the process offers a command. Tests replace it.
struct System {
  Terminal& terminal;
  Transport& transport;
  Clock& clock;
  // For a forked process, which must not use its parent's connections.
  std::unique_ptr<Transport> (*make_transport)() = nullptr;
};

// One run of a command: its operands and flags, and the target under them.
class Invocation {
 public:
  // Everything that is passed by reference must outlive this.
  Invocation(const System& system, const FlagTable& all_flags, const Dialect& spoken, FlagValues typed_flags);

  // Also applies the target's --verbosity, and reports its settings that are left out.
  void set_destination(Destination destination);
  // Set up when first asked for, with the credentials that `flags` choose.
  Context& context();
  // Another with these flags and this target, and with connections of its own. Without `system`, it uses this one's.
  [[nodiscard]] std::unique_ptr<Invocation> with_same_destination(const System* system = nullptr) const;
  [[nodiscard]] const System& system() const { return system_; }

  Terminal& terminal;
  const FlagTable& flag_table;
  const Dialect& dialect;

  Strings operands;
  // What follows "--".
  std::optional<Strings> program_args;
  FlagValues command_line;

  Target target;
  // Empty if none was chosen.
  std::string backend;
  // The path of .train.yaml, or "", and whether it decided on the backend.
  std::string project_file;
  bool project_chose_backend = false;
  // Set it before the destination.
  ProjectJob job;
  // The target's flags, then the job's, then the command line's. Most code reads only these.
  FlagValues flags;
  // Where the logs go while the command waits for a job.
  Stream log_stream = Stream::err;
  // See start_timeout.
  std::optional<TimeLimit> time_limit;
  // What the process exits with if the command throws nothing.
  int exit_code = 0;

 private:
  System system_;
  std::optional<Context> context_;
};

}  // namespace train::cli
