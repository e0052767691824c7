#include "core/spec/spec_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/key_like.hpp"
#include "core/base/redaction.hpp"
#include "core/base/unicode.hpp"
#include "core/os/paths.hpp"
#include "core/spec/job_size.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"
#include "core/spec/spec_file.hpp"

namespace train {
namespace {

// Linux limits one argument or variable to 128 KiB. This leaves room for a variable's name.
constexpr std::int64_t kMaxValueBytes = 127 * kKiB;
// Far above any machine, and low enough that the sum over all replicas fits in 64 bits.
constexpr std::int64_t kMaxCpus = 100'000;
constexpr std::int64_t kMaxMemoryBytes = 256 * (1024 * kGiB);

void refuse_masked_url(const std::string& text, const std::string& key) {
  if (!has_masked_url(text)) return;
  throw usage_error(key + ": a URL's signature or password is masked, as a dry run prints it",
                    "write the file again with --show-secrets");
}

// Every manifest is JSON, and every value ends up as an argument or variable of a Linux process.
void check_texts(const Value& value, const std::string& key) {
  const auto& text = value.text();
  const bool has_nul = text.find('\0') != std::string::npos;
  if (!is_utf8(text) || has_nul) {
    const bool is_variable = upper(key) == key;
    const auto shown = is_variable || may_be_key(text) ? "a value" : fmt::format("'{}'", printable(text));
    throw usage_error(fmt::format("{}: {} is not UTF-8 text", key, shown));
  }
  refuse_masked_url(text, key);
  if (std::ssize(text) > kMaxValueBytes) {
    throw usage_error(key + ": a value is longer than a process can be given (127 KiB)", "send it with --file");
  }

  for (const auto& item : value.items()) check_texts(item, key);
  for (const auto& [name, member] : value.members()) {
    refuse_masked_url(name, key);
    check_texts(member, may_be_key(name) ? key : name);
  }
}

void check_variable(const std::string& name) {
  static const Strings kReserved{"TRAIN_JOB_NAME", "TRAIN_JOB_DIR", "TRAIN_ROLE",
                                 "TRAIN_INDEX",    "TRAIN_RANK",    "TRAIN_WORLD_SIZE"};
  check_variable_name(name);
  if (contains(kReserved, name)) {
    throw usage_error(fmt::format("the variable {} is set by train", name), "choose another name");
  }
}

void check_variables(const JobSpec& spec, const StringMap& env) {
  for (const auto& [name, value] : env) {
    check_variable(name);
    if (spec.secrets.contains(name)) throw usage_error(name + " is given both as a variable and as a secret");
  }
}

bool has_code_besides_packages(const Code& code) {
  return !code.package_path.empty() || !code.source.empty() || !code.requirements.empty() ||
         !code.extra_requirements.empty() || !code.setup.empty() || !code.files.empty();
}

bool has_code(const Code& code) { return !code.packages.empty() || has_code_besides_packages(code); }

bool has_role_with_program(const JobSpec& spec) {
  return std::ranges::any_of(spec.roles,
                             [&](const auto& role) { return !program_of(spec, role.first).is_entrypoint(); });
}

void check_entrypoint(const JobSpec& spec, RoleKind role) {
  // A runtime version's image is not the user's, so its entrypoint cannot be what they meant to run.
  const bool forgot_program = has_code(spec.code) && !spec.runtime_version.empty();
  if (image_of(spec, role).empty() || forgot_program) {
    throw usage_error("nothing to run",
                      "give --module-name, --script, --command or --shell, or an --image that has an entrypoint");
  }

  // Such packages belong to the roles that run a module, as in a gcloud config with pools of both kinds.
  const bool code_is_for_other_roles =
      spec.image_installs_packages && !has_code_besides_packages(spec.code) && has_role_with_program(spec);
  if (has_code(spec.code) && !code_is_for_other_roles) {
    throw usage_error("the job sends code, but does not say what to run",
                      "add --module-name, --script, --command or --shell; the words after -- are only its arguments, "
                      "and an image's entrypoint cannot receive code");
  }
}

bool can_use_torchrun(const Program& program) {
  if (program.kind == Program::Kind::command)
    return contains(Strings{"torchrun", "python", "python3"}, base_name(program.words[0]));
  return program.kind == Program::Kind::module || program.kind == Program::Kind::script;
}

void check_program(const JobSpec& spec, RoleKind role) {
  const auto& program = program_of(spec, role);
  if (program.is_entrypoint()) {
    check_entrypoint(spec, role);
  } else if (program.words.empty() || program.words[0].empty()) {
    throw usage_error("the program to run is empty", "is a shell variable unset?");
  }

  if (program.kind == Program::Kind::module) check_module_name(program.words[0]);
  if (spec.nproc_per_node > 0 && !can_use_torchrun(program)) {
    throw usage_error("--nproc-per-node starts a module or script through torchrun",
                      "give --module-name, --script, or a command that starts with python");
  }
}

// An image's name is in lower case up to its tag, and docker/dockerfile is a real one.
bool names_dockerfile(const std::string& image) {
  const auto file = base_name(image);
  if (contains(file, ":")) return false;
  return contains(file, "Dockerfile") || contains(file, "Containerfile") || file.ends_with(".dockerfile");
}

void check_image_name(const std::string& image) {
  if (image.empty()) return;
  if (image.starts_with('.') || image.starts_with('~') || names_dockerfile(image)) {
    throw usage_error(fmt::format("'{}' is a path, not an image name; train does not build images", image),
                      "build and push the image, and give its name, such as registry.example/team/trainer:1; or "
                      "start from a public image, and add to it with --requirements or --setup");
  }
  if (!only_alnum_or(image, "._-/:@[]") || contains(image, "://")) {
    throw usage_error(fmt::format("'{}' is not an image name", image), "write it like registry.example/team/trainer:1");
  }

  const auto is_separator = [](char c) { return c == ':' || c == '/' || c == '@'; };
  if (is_separator(image.front()) || is_separator(image.back()) || contains(image, "//")) {
    throw usage_error(fmt::format("a part of the image name '{}' is missing", image), "is a shell variable unset?");
  }
}

void check_size(const JobSpec& spec, const Size& size) {
  if (spec.tpu && size.accelerator.count > 0) throw usage_error("a job cannot have both a TPU and GPUs");
  if (size.memory_bytes > 0 && size.memory_bytes < kMiB) {
    throw usage_error(fmt::format("a memory of {} bytes is too small to run anything", size.memory_bytes),
                      "give a unit, as in 16Gi");
  }
  if (size.memory_bytes > kMaxMemoryBytes) {
    throw usage_error(fmt::format("a memory of {} is more than the limit of {}", format_quantity(size.memory_bytes),
                                  format_quantity(kMaxMemoryBytes)));
  }
  if (size.millicpus > kMaxCpus * kMillicpusPerCpu) {
    throw usage_error(fmt::format("{} CPUs are more than the limit of {}", format_millicpus(size.millicpus), kMaxCpus));
  }
}

void check_replica_counts(const JobSpec& spec) {
  const bool has_chief = spec.roles.contains(RoleKind::chief);
  if (!has_chief && !spec.roles.contains(RoleKind::worker)) {
    throw usage_error("the job has neither a chief nor a worker");
  }

  const int chiefs = replica_count(spec, RoleKind::chief);
  if (has_chief && chiefs != 1) {
    throw usage_error(fmt::format("a job has one chief, not {}", chiefs), "make the others workers");
  }
  if (!has_chief && spec.success == SuccessRule::chief) {
    throw usage_error("--success chief needs a chief", "drop --no-chief, or use --success all");
  }
  if (replica_count(spec) > kMaxReplicas) {
    throw usage_error(fmt::format("{} replicas are more than the limit of {}", replica_count(spec), kMaxReplicas));
  }
}

void check_mount_paths(const JobSpec& spec) {
  Strings paths;
  for (const auto& mount : spec.mounts) paths.push_back(mount.path);
  for (const auto& disk : spec.scratch) paths.push_back(disk.path);

  std::set<std::string> seen;
  for (const auto& path : paths) {
    if (!path.starts_with('/') || normal_path(path) == "/" || contains(path, ":")) {
      throw usage_error(fmt::format("cannot mount at '{}'", path), "give an absolute path, such as /data");
    }
    const bool is_new = seen.insert(normal_path(path)).second;
    if (!is_new) throw usage_error("two mounts share the path " + path);
  }
}

void check_copied_mount(const JobSpec& spec, const Mount& copy) {
  if (copy.read_only) {
    throw usage_error("--mount: a copy cannot be read-only",
                      "drop read-only; changes to a copy never reach its source");
  }
  if (!copy.secret.empty()) {
    throw usage_error("--mount: mode=copy takes no secret", "drop it; the copy is made with your own credentials");
  }
  if (has_control(copy.path)) throw usage_error(fmt::format("cannot copy to '{}'", printable(copy.path)));

  // It may lie on a scratch disk, which is how a large copy gets room.
  const auto path = normal_path(copy.path);
  const auto refuse_if_inside = [](const std::string& outer, const std::string& inner) {
    if (outer == inner || !path_below(outer, inner)) return;
    throw usage_error(fmt::format("{} is inside {}, and one of the two is a copy", inner, outer),
                      "give them separate paths");
  };
  for (const auto& mount : spec.mounts) {
    refuse_if_inside(path, normal_path(mount.path));
    refuse_if_inside(normal_path(mount.path), path);
  }
  for (const auto& disk : spec.scratch) refuse_if_inside(path, normal_path(disk.path));
}

void check_copied_mounts(const JobSpec& spec) {
  constexpr int kMaxCopies = 50;
  if (std::ranges::count_if(spec.mounts, &Mount::is_copy) > kMaxCopies) {
    throw usage_error(fmt::format("the job has more than the limit of {} mounts with mode=copy", kMaxCopies),
                      "copy a folder that holds several of them");
  }
  for (const auto& mount : spec.mounts) {
    if (mount.is_copy) check_copied_mount(spec, mount);
  }
}

void check_save_dir(const std::string& folder) {
  if (folder.empty()) throw usage_error("--save-dir is empty", "is a shell variable unset?");
  if (contains(folder, "://")) {
    throw usage_error(fmt::format("--save-dir takes a folder of the replica, not {}", folder),
                      "give the folder that the program writes to, and name the destination with --job-dir");
  }
  // No shell expands the name.
  const bool looks_like_pattern = folder.starts_with('~') || contains(folder, "*") || contains(folder, "$");
  if (has_control(folder) || looks_like_pattern || normal_path(folder) == "/") {
    throw usage_error(fmt::format("cannot save '{}'", printable(folder)),
                      "give the folder that the program writes to, such as checkpoints or /tmp/out");
  }
}

void check_metrics_dir(const std::string& folder) {
  if (folder.empty()) throw usage_error("--metrics-dir is empty", "is a shell variable unset?");
  if (contains(folder, "://") || has_control(folder)) {
    throw usage_error(fmt::format("--metrics-dir takes a folder of the replica, not {}", printable(folder)),
                      "event files in storage are found if they are in the --job-dir");
  }
}

void check_job_can_be_searched(const JobSpec& spec, const SearchSpec& search) {
  // With "-trial-10000", that is the most that a name can have.
  constexpr std::size_t kLongestName = 116;
  check_search(search);
  if (character_count(spec.name) > kLongestName) throw usage_error("a search's name has at most 116 characters");
  for (const auto& [kind, role] : spec.roles) {
    const auto& program = program_of(spec, kind);
    if (program.kind != Program::Kind::shell || contains(program.words.at(0), "$")) continue;
    throw usage_error("the --shell text does not use its arguments, so every trial would be the same",
                      "put \"$@\" where the parameters belong");
  }
}

}  // namespace

void check_spec(const JobSpec& spec) {
  check_job_name(spec.name);
  check_job_size(spec);
  check_texts(write_spec(spec), "job");

  check_replica_counts(spec);
  for (const auto& [kind, role] : spec.roles) {
    if (!is_reduction_server(spec, kind)) check_program(spec, kind);
    check_variables(spec, role.env);
    check_image_name(image_of(spec, kind));
    check_size(spec, role.size);
  }

  check_variables(spec, spec.env);
  for (const auto& [name, source] : spec.secrets) check_variable(name);
  for (const auto& [key, value] : spec.labels) check_label(key, value);
  check_mount_paths(spec);
  check_copied_mounts(spec);
  for (const auto& folder : spec.save_dirs) check_save_dir(folder);
  for (const auto& folder : spec.metrics_dirs) check_metrics_dir(folder);
  if (spec.search) check_job_can_be_searched(spec, *spec.search);

  if (spec.nproc_per_node > 0 && spec.framework != Framework::pytorch) {
    throw usage_error("--nproc-per-node is for PyTorch, and this job's framework is " + name_of(spec.framework));
  }
  if (spec.max_run_time == Seconds(0)) throw usage_error("--max-run-time must be above zero");
}

}  // namespace train
