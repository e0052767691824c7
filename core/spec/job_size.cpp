#include "core/spec/job_size.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"

namespace train {
namespace {

// The most that Linux gives a process, however far the limit of its stack is raised.
constexpr std::size_t kMaxProcessTextBytes = 6 * kMiB;

struct ProcessInput {
  std::size_t variables = 0;
  std::size_t arguments = 0;
  std::size_t bytes = 0;

  void add(const StringMap& env) {
    variables += env.size();
    for (const auto& [name, value] : env) bytes += name.size() + value.size();
  }

  void add(const Strings& words) {
    arguments += words.size();
    for (const auto& word : words) bytes += word.size();
  }
};

void check_totals(const ProcessInput& input, std::size_t role_count) {
  const auto refuse = [&](const std::string& limit) {
    const auto* scope = role_count > 1 ? ", counted for each of its roles" : "";
    throw usage_error(fmt::format("the job has more than the limit of {}{}", limit, scope),
                      "put them in a file for the program to read, and send it with --file");
  };
  if (input.variables > kMaxVariables) refuse(fmt::format("{} variables", kMaxVariables));
  if (input.arguments > kMaxArguments) refuse(fmt::format("{} arguments", kMaxArguments));
  if (input.bytes > kMaxProcessTextBytes) refuse("6 MiB of variables and arguments");
}

void check_other_entries(const JobSpec& spec) {
  constexpr std::size_t kMaxEntries = 50'000;
  const auto storage = spec.mounts.size() + spec.scratch.size() + spec.path_map.size();
  const auto code = spec.code.files.size() + spec.code.packages.size();
  if (spec.labels.size() + storage + code <= kMaxEntries) return;
  throw usage_error(fmt::format(
      "the job has more than the limit of {} labels, mounts, scratch disks, path maps, packages and --file entries",
      kMaxEntries));
}

}  // namespace

void check_job_size(const JobSpec& spec) {
  check_other_entries(spec);

  // A manifest repeats the job's own for each role.
  ProcessInput input;
  for (const auto& [kind, role] : spec.roles) {
    input.add(spec.env);
    input.add(role.env);
    input.variables += spec.secrets.size();
    input.add(program_of(spec, kind).words);
    input.add(args_of(spec, kind));
  }
  // A job that is still being built may have no role yet.
  if (spec.roles.empty()) input.add(spec.env);
  check_totals(input, spec.roles.size());
}

}  // namespace train
