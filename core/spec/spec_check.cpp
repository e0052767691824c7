#include "core/spec/spec_check.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/unicode.hpp"
#include "core/os/paths.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"
#include "core/spec/spec_file.hpp"

namespace train {
namespace {

// Every manifest is JSON, and every value ends as an argument or variable of a Linux process.
void check_texts(const Value& value, const std::string& key) {
  const auto& text = value.text();
  if (!is_utf8(text) || contains(text, std::string_view("\0", 1))) {
    throw usage_error(fmt::format("{}: '{}' is not UTF-8 text", key, printable(text.substr(0, 80))));
  }
  if (contains(text, "://") && (contains(text, "sig=***") || contains(text, "ignature=***"))) {
    throw usage_error(key + ": a URL's signature is masked, as a dry run prints it",
                      "write the file again with --show-secrets");
  }
  if (std::ssize(text) > 127 * kKiB) {
    throw usage_error(key + ": a value is longer than a process can be given (127 KiB)", "send it with --file");
  }
  for (const auto& item : value.items()) check_texts(item, key);
  for (const auto& [name, member] : value.members()) check_texts(member, name);
}

void check_variable(const std::string& name) {
  check_variable_name(name);
  if (contains({"TRAIN_JOB_NAME", "TRAIN_JOB_DIR", "TRAIN_ROLE", "TRAIN_INDEX", "TRAIN_RANK", "TRAIN_WORLD_SIZE"},
               name)) {
    throw usage_error(fmt::format("the variable {} is set by train", name), "choose another name");
  }
}

void check_variables(const JobSpec& spec, const StringMap& env) {
  for (const auto& [name, value] : env) {
    check_variable(name);
    if (spec.secrets.contains(name)) throw usage_error(name + " is given both as a variable and as a secret");
  }
}

void check_program(const JobSpec& spec, RoleKind role) {
  const auto& program = program_of(spec, role);
  const auto& code = spec.code;
  const bool has_code = !code.package_path.empty() || !code.packages.empty() || !code.source.empty() ||
                        !code.requirements.empty() || !code.setup.empty() || !code.files.empty();
  if (program.is_entrypoint()) {
    if (image_of(spec, role).empty() || (has_code && !spec.runtime_version.empty())) {
      throw usage_error("nothing to run",
                        "give --module-name, --script, --command or --shell, or an --image that has an entrypoint");
    }
    if (has_code) {
      throw usage_error("an image's own entrypoint cannot be wrapped, so no code can be sent to it",
                        "say what to run with --module-name, --script, --command or --shell");
    }
  } else if (program.words.empty() || program.words[0].empty()) {
    throw usage_error("the program to run is empty", "is a shell variable unset?");
  }
  if (program.kind == Program::Kind::module) check_module_name(program.words[0]);

  const bool python = program.kind == Program::Kind::module || program.kind == Program::Kind::script;
  const bool torchrun = program.kind == Program::Kind::command && base_name(program.words[0]) == "torchrun";
  if (spec.nproc_per_node > 0 && !python && !torchrun) {
    throw usage_error("--nproc-per-node starts a module or script through torchrun", "give --module-name or --script");
  }
}

void check_roles(const JobSpec& spec) {
  const auto chief = spec.roles.find(RoleKind::chief);
  if (chief == spec.roles.end() && !spec.roles.contains(RoleKind::worker)) {
    throw usage_error("the job has neither a chief nor a worker");
  }
  if (chief != spec.roles.end() && chief->second.replicas != 1) {
    throw usage_error(fmt::format("a job has one chief, not {}", chief->second.replicas), "make the others workers");
  }
  if (chief == spec.roles.end() && spec.success == SuccessRule::chief) {
    throw usage_error("--success chief needs a chief", "drop --no-chief, or use --success all");
  }
  if (replica_count(spec) > kMaxReplicas) {
    throw usage_error(fmt::format("{} replicas are more than the limit of {}", replica_count(spec), kMaxReplicas));
  }
  for (const auto& [kind, role] : spec.roles) {
    check_program(spec, kind);
    check_variables(spec, role.env);
    const auto& image = image_of(spec, kind);
    if (!only_alnum_or(image, "._-/:@[]") || contains(image, "://")) {
      throw usage_error(fmt::format("'{}' is not an image name", image),
                        "write it like registry.example/team/trainer:1");
    }
    if (!image.empty() && (contains(":/@", image.substr(0, 1)) || contains(":/@", image.substr(image.size() - 1)) ||
                           contains(image, "//")))
      throw usage_error(fmt::format("a part of the image name '{}' is missing", image), "is a shell variable unset?");
    if (spec.tpu && role.size.accelerator.count > 0) throw usage_error("a job cannot have both a TPU and GPUs");
    if (role.size.memory_bytes > 0 && role.size.memory_bytes < kMiB) {
      throw usage_error(fmt::format("a memory of {} bytes is too small to run anything", role.size.memory_bytes),
                        "give a unit, as in 16Gi");
    }
  }
}

void check_mount_paths(const JobSpec& spec) {
  Strings paths;
  for (const auto& mount : spec.mounts) paths.push_back(mount.path);
  for (const auto& disk : spec.scratch) paths.push_back(disk.path);
  Strings seen;
  for (const auto& path : paths) {
    if (!path.starts_with('/') || normal_path(path) == "/" || contains(path, ":")) {
      throw usage_error(fmt::format("cannot mount at '{}'", path), "give an absolute folder, such as /data");
    }
    if (contains(seen, normal_path(path))) throw usage_error("two mounts share the path " + path);
    seen.push_back(normal_path(path));
  }
}

}  // namespace

void check_spec(const JobSpec& spec) {
  check_job_name(spec.name);
  check_texts(write_spec(spec), "job");
  check_roles(spec);
  check_variables(spec, spec.env);
  for (const auto& [name, source] : spec.secrets) check_variable(name);
  for (const auto& [key, value] : spec.labels) check_label(key, value);
  check_mount_paths(spec);
  if (spec.nproc_per_node > 0 && spec.framework != Framework::pytorch) {
    throw usage_error("--nproc-per-node is for PyTorch, and this job's framework is " + name_of(spec.framework));
  }
  if (spec.max_run_time == Seconds(0)) throw usage_error("--max-run-time must be above zero");
}

}  // namespace train
