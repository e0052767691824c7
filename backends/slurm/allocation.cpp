#include "backends/slurm/allocation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/unicode.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/spec/names.hpp"

namespace train::slurm {
namespace {

std::int64_t rounded_up(std::int64_t amount, std::int64_t unit) { return (amount + unit - 1) / unit; }

void check_user_option(const std::string& name, const std::string& value, const JobSpec& spec) {
  static const StringMap kOwnOptions{{"array", "use --param for many jobs that differ in a value"},
                                     {"chdir", "a job starts in its code"},
                                     {"clusters", "use --ssh for another cluster"},
                                     {"error", "`train logs` prints the job's output"},
                                     {"output", "`train logs` prints the job's output"},
                                     {"test-only", "use --dry-run=server"},
                                     {"wait", "use --wait"},
                                     {"wrap", "use --shell"}};
  if (kOwnOptions.contains(name))
    throw usage_error(fmt::format("a job cannot have sbatch's --{}", name), kOwnOptions.at(name));
  if (!calls_srun(spec) && (name == "nodes" || name.starts_with("ntasks"))) {
    throw usage_error(fmt::format("train sets sbatch's --{} by itself", name), "use --nodes, and --nproc-per-node");
  }
  // The script is started in the background, where a shell cannot trap these.
  if (contains({"INT", "QUIT", "2", "3"}, batch_signal(name, value)))
    throw usage_error(fmt::format("sbatch's --signal={} would not reach the script", value), "use USR1 or TERM");
  if (has_control(value))
    throw usage_error(fmt::format("sbatch's --{} cannot hold a line break or another control character", name));
}

SbatchOptions user_options(const JobSpec& spec, const Settings& settings) {
  SbatchOptions options;
  for (const auto& [key, value] : spec.overlay.members()) {
    if (key == kCallsSrunKey) continue;
    if (!key.starts_with("--") || !only_alnum_or(key, "-_") || !value.is_scalar()) {
      throw usage_error(fmt::format("the overlay's key {} is not an option of sbatch", key),
                        "write it like '--mail-type: END' or '--exclusive: true'");
    }
    const bool is_switch = value.type() == Value::Type::boolean;
    if (!is_switch || value.is_true()) options.emplace_back(key.substr(2), is_switch ? "" : value.text());
  }
  options.insert(options.end(), settings.options.begin(), settings.options.end());
  for (const auto& [name, value] : options) check_user_option(name, value, spec);
  return options;
}

// Slurm refuses two options that ask for one thing in different ways, so a size that the job has replaces them all.
void add_size(SbatchOptions& options, const Size& size, const Facts& facts) {
  const auto replace = [&](const Strings& rivals, const std::string& name, const std::string& value) {
    std::erase_if(options, [&](const auto& option) {
      return contains(rivals, option.first) && (option.first != "gres" || option.second.starts_with("gpu"));
    });
    // Before the user's, so that --sbatch-option can name a GPU that train does not know.
    options.emplace(options.begin(), name, value);
  };
  if (const auto& gpus = size.accelerator; gpus.count > 0) {
    const auto type = facts.gpu_names.contains(gpus.type) ? facts.gpu_names.at(gpus.type) : gpu_model(gpus.type);
    replace({"gres", "gpus", "gpus-per-task"}, "gpus-per-node",
            fmt::format("{}{}{}", type, type.empty() ? "" : ":", gpus.count));
  }
  if (size.memory_bytes > 0)
    replace({"mem", "mem-per-cpu", "mem-per-gpu"}, "mem", fmt::format("{}M", whole_mebibytes(size)));
  if (size.millicpus > 0) replace({"cpus-per-task", "cpus-per-gpu"}, "cpus-per-task", std::to_string(whole_cpus(size)));
}

std::vector<Group> groups_of(const JobSpec& spec) {
  std::vector<Group> groups;
  for (const auto& [kind, role] : spec.roles) {
    auto size = role.size;
    size.machine_type.clear();
    if (groups.empty() || (groups.back().size != size && !calls_srun(spec))) groups.push_back({.size = size});
    groups.back().replicas += role.replicas;
  }
  return groups;
}

}  // namespace

std::int64_t whole_cpus(const Size& size) { return rounded_up(size.millicpus, kMillicpusPerCpu); }
std::int64_t whole_mebibytes(const Size& size) { return rounded_up(size.memory_bytes, kMiB); }

std::string batch_signal(const std::string& name, const std::string& value) {
  if (name != "signal") return "";
  const auto [flags, rest] = cut(upper(value), ":");
  return contains(flags, "B") ? replace_all(cut(rest, "@").first, "SIG", "") : "";
}

bool may_be_requeued(const Group& group) {
  bool is_allowed = true;
  for (const auto& [name, value] : group.options) {
    if (name == "requeue" || name == "no-requeue") is_allowed = name == "requeue";
  }
  return is_allowed;
}

std::vector<Group> plan_allocation(const JobSpec& spec, const std::string& folder, const Settings& settings,
                                   const Facts& facts) {
  constexpr std::int64_t kSecondsPerMinute = 60;
  auto groups = groups_of(spec);
  for (auto& group : groups) {
    auto asked = user_options(spec, settings);
    add_size(asked, group.size, facts);

    auto& options = group.options;
    options = {{"job-name", dns_name(spec.name)}, {"chdir", folder}, {"output", "slurm.out"}, {"open-mode", "append"}};
    // A user's own script keeps the site's default, since it may requeue itself.
    const bool restarts = spec.spot || spec.max_restarts > 0;
    if (restarts || !calls_srun(spec)) options.emplace_back(restarts ? "requeue" : "no-requeue", "");
    options.insert(options.end(), asked.begin(), asked.end());
    if (!calls_srun(spec) || group.replicas > 1) options.emplace_back("nodes", std::to_string(group.replicas));
    if (!calls_srun(spec)) options.emplace_back("ntasks-per-node", "1");
    if (spec.max_run_time)
      options.emplace_back("time", std::to_string(rounded_up(spec.max_run_time->count(), kSecondsPerMinute)));
  }
  return groups;
}

}  // namespace train::slurm
