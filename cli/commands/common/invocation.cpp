#include "cli/commands/common/invocation.hpp"

#include "cli/commands/common/submit_flags.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/gcloud/global_flags.hpp"

namespace train::cli {
namespace {

Terminal::Level level_of(const FlagValues& flags) {
  using enum Terminal::Level;
  const auto verbosity = flags.get(kVerbosity);
  if (verbosity == "debug") return debug;
  if (verbosity == "info") return info;
  if (verbosity == "warning") return warning;
  if (!verbosity.empty()) return error;  // errors are never hidden

  if (flags.is_on(kLogHttp)) return debug;
  return flags.is_on(kUserOutputEnabled, /*otherwise=*/true) ? info : error;
}

}  // namespace

Invocation::Invocation(const System& system, const FlagTable& all_flags, const Dialect& spoken, FlagValues typed_flags)
    : terminal(system.terminal),
      flag_table(all_flags),
      dialect(spoken),
      command_line(std::move(typed_flags)),
      flags(command_line),
      log_stream(spoken.runs_in_foreground ? Stream::out : Stream::err),
      system_(system) {
  terminal.set_level(level_of(flags));
}

void Invocation::set_destination(Destination destination) {
  target = std::move(destination.target);
  backend = std::move(destination.backend);
  project_file = std::move(destination.project_file);
  project_chose_backend = destination.project_chose_backend;
  flags = target.flags();
  flags.add_all(job.flags);
  flags.add_all(command_line);

  terminal.set_level(level_of(flags));
  target.notices.flush(terminal, flags.is_on(kStrict));
}

std::unique_ptr<Invocation> Invocation::with_same_destination(const System* system) const {
  auto other = std::make_unique<Invocation>(system ? *system : system_, flag_table, dialect, command_line);
  other->target = target;
  other->backend = backend;
  other->flags = flags;
  return other;
}

Context& Invocation::context() {
  if (!context_) context_.emplace(system_.transport, system_.clock, terminal, read_login_options(flags));
  return *context_;
}

}  // namespace train::cli
