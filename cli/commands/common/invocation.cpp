#include "cli/commands/common/invocation.hpp"

#include "cli/gcloud/global_flags.hpp"

namespace train::cli {

Invocation::Invocation(const System& system, const FlagTable& all_flags, const Dialect& spoken, FlagValues typed_flags)
    : terminal(system.terminal),
      flag_table(all_flags),
      dialect(spoken),
      command_line(std::move(typed_flags)),
      flags(command_line),
      system_(system) {}

void Invocation::set_destination(Destination destination) {
  target = std::move(destination.target);
  backend = std::move(destination.backend);
  flags = target.flags();
  flags.add_all(command_line);
}

Context& Invocation::context() {
  if (!context_) context_.emplace(system_.transport, system_.clock, terminal, read_login_options(flags));
  return *context_;
}

}  // namespace train::cli
