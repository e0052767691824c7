#include <fmt/format.h>

#include "cli/job/builder.hpp"
#include "cli/job/env_file.hpp"
#include "cli/job/job_flags.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/document/document.hpp"
#include "core/spec/names.hpp"

namespace train::cli {
namespace {

using Kind = Program::Kind;
using enum Setting::Shape;

int count_in(const Use& use, int least) { return static_cast<int>(parse_integer(use.text(), least, kMaxReplicas)); }

template <auto Member>
void set_text(Draft& draft, const Use& use) {
  draft.spec.*Member = use.text();
}

template <auto Member>
void set_code(Draft& draft, const Use& use) {
  draft.spec.code.*Member = use.text();
}

template <auto Member>
void set_duration(Draft& draft, const Use& use) {
  draft.spec.*Member = parse_duration(use.text());
}

void refuse_second_program(const Draft& draft, const Use& use) {
  for (const std::string_view other : {"module-name", "script", "command", "shell"}) {
    if (other != use.setting->name && draft.has_applied(other)) {
      throw usage_error(fmt::format("--{} already says what to run", other), "keep one of the two");
    }
  }
}

template <Kind Chosen>
void set_program(Draft& draft, const Use& use) {
  refuse_second_program(draft, use);
  draft.spec.program = {Chosen, use.values};
}

void add_command(Draft& draft, const Use& use) {
  refuse_second_program(draft, use);
  const auto replace = [&](Program& program) {
    if (!draft.pools.empty() && program.kind == Kind::module) {
      draft.notices.ignored("--command is ignored for a pool that runs a Python module, as by gcloud");
      return;
    }
    if (!draft.has_applied("command")) program = {Kind::command, {}};
    append(program.words, use.values);
  };
  replace(draft.spec.program);
  for (auto& [kind, role] : draft.spec.roles) {
    if (role.program && !draft.pools.empty()) replace(*role.program);
  }
}

void set_framework(Draft& draft, const Use& use) {
  draft.spec.framework = parse_framework(use.text());
  draft.framework_given = true;
}

void add_file(Draft& draft, const Use& use) {
  const auto [path, replaces] = split_file(use.text());
  put_by_path(draft.spec.code.files, ShippedFile{path, replaces});
}

Size& size_for_all(Draft& draft) { return draft.in_target ? draft.default_size : draft.forced_size; }

void set_gpus(Draft& draft, const Use& use) {
  const auto parts = split_once(use.text(), ":");
  Accelerator gpus{.count = 1};
  if (parts || !to_integer(use.text())) gpus.type = parse_gpu_type(parts ? parts->first : use.text());
  if (parts || gpus.type.empty())
    gpus.count = static_cast<int>(parse_integer(parts ? parts->second : use.text(), 0, 1024));
  if (gpus.count == 0) gpus = {};
  if (draft.in_target) {
    draft.default_size.accelerator = gpus;
  } else {
    draft.forced_gpus = gpus;
  }
}

Tpu& tpu_of(Draft& draft) { return draft.spec.tpu ? *draft.spec.tpu : draft.spec.tpu.emplace(); }

void set_tpu(Draft& draft, const Use& use) {
  auto& tpu = tpu_of(draft);
  if (!tpu.type.empty()) {  // the shape and the nodes belonged to the other type
    tpu = {.slices = tpu.slices, .tf_version = tpu.tf_version};
    draft.spec.roles.erase(RoleKind::worker);
  }
  tpu.type = use.text();
}

void add_mount(Draft& draft, const Use& use) {
  const auto keys = use.record({"source", "path", "read-only", "secret"});
  if (!keys.contains("source") || !keys.contains("path")) throw usage_error("give both source=URI and path=DIR");
  put_by_path(draft.spec.mounts,
              Mount{keys.at("source"), keys.at("path"),
                    keys.contains("read-only") && parse_boolean(keys.at("read-only")), lookup(keys, "secret")});
}

void add_mapping(Draft& draft, const Use& use) {
  const auto [from, to] = split_mapping(use.text());
  if (from.empty() || to.empty()) throw usage_error("one side of FROM=TO is empty", "is a shell variable unset?");
  draft.spec.path_map[from] = to;
}

void add_scratch(Draft& draft, const Use& use) {
  const auto keys = use.record(Strings{"size", "path"});
  if (keys.size() != 2) throw usage_error("give both keys, as in size=100Gi,path=/scratch");
  put_by_path(draft.spec.scratch, Scratch{parse_bytes(keys.at("size")), keys.at("path")});
}

void set_variable(Draft& draft, const std::string& name, const std::string& value) {
  check_variable_name(name);
  draft.spec.env[name] = value;
  for (auto& [kind, role] : draft.spec.roles) role.env.erase(name);
}

void add_variable(Draft& draft, const Use& use) {
  const auto parts = split_once(use.text(), "=");
  if (!parts) throw usage_error("expected NAME=VALUE", "to pass a variable of this shell, use --secret NAME");
  set_variable(draft, parts->first, parts->second);
}

void add_env_file(Draft& draft, const Use& use) {
  for (const auto& [name, value] : parse_env_file(read_text_file(use.text()), use.text()))
    set_variable(draft, name, value);
}

void add_secret(Draft& draft, const Use& use) {
  const auto [name, source] = cut(use.text(), "=");
  // The text is not shown: it may be the secret itself.
  if (name.empty() || is_digit(name[0]) || !only_alnum_or(name, "_"))
    throw usage_error("expected the name of a variable, not its value");
  draft.spec.secrets[name] = parse_secret_source(source);
}

void add_labels(Draft& draft, const Use& use) {
  for (const auto& item : use.values) {
    const auto [key, value] = split_assignment(item);
    check_label(key, value);
    draft.spec.labels[key] = value;
  }
}

void set_overlay(Draft& draft, const Use& use) {
  const auto overlay = read_document(use.text());
  if (!Field(overlay, use.text()).members().empty()) draft.spec.overlay = overlay;
}

std::vector<Flag> program_and_code_flags() {
  using enum Group;
  return {
      {{"module-name", "MODULE", "Run a Python module, such as trainer.task"}, program, set_program<Kind::module>},
      {local_path({"script", "FILE", "Send and run a Python or shell script"}), program, set_program<Kind::script>},
      {user_only(repeating(shaped(list, {"command", "WORD,...", "Run a program, with no shell"}))), program,
       add_command},
      {user_only({"shell", "TEXT", "Run shell text; arguments after -- are its \"$@\""}), program,
       set_program<Kind::shell>},
      {{"image", "IMAGE", "The container image; with nothing else to run, its entrypoint runs"},
       program,
       [](Draft& draft, const Use& use) {
         draft.spec.image = use.text();
         draft.spec.image_installs_packages = false;
       }},
      {{.name = "framework",
        .placeholder = "NAME",
        .help = "Decides the replicas' variables, and when the job has succeeded",
        .choices = {"tensorflow", "pytorch", "jax", "xgboost", "none"}},
       program,
       set_framework},
      {{"nproc-per-node", "N", "Processes on each replica, through torchrun (default for PyTorch: one per GPU)"},
       program,
       [](Draft& draft, const Use& use) { draft.spec.nproc_per_node = count_in(use, 1); }},
      {local_path({"package-path", "DIR", "Send a Python package, and install its project if there is one"}), code,
       set_code<&Code::package_path>},
      {local_path(shaped(list, {"packages", "FILE,...", "Archives or wheels to install, local or in storage"})), code,
       [](Draft& draft, const Use& use) { draft.spec.code.packages = use.values; }},
      {local_path({"source", "DIR", "Send a whole folder, as the working directory"}), code, set_code<&Code::source>},
      {local_path({"requirements", "FILE", "Install a pip requirements file first"}), code,
       set_code<&Code::requirements>},
      {user_only({"setup", "TEXT", "Shell text to run on each replica before anything is installed"}), code,
       set_code<&Code::setup>},
      {local_path(repeating({"file", "FILE[=URI]", "Send a file, and use it where the arguments say URI"})), code,
       add_file},
      {local_path({"staging-bucket", "URI", "Where large code is stored (default: under the job dir)"}), code,
       set_text<&JobSpec::staging>},
  };
}

std::vector<Flag> size_and_data_flags() {
  using enum Group;
  return {
      {{"nodes", "N", "A chief and N-1 workers"},
       size,
       [](Draft& draft, const Use& use) { draft.nodes = count_in(use, 1); }},
      {cli::toggle("chief", "Whether the first node is a chief; --no-chief makes all of them workers"), size,
       [](Draft& draft, const Use& use) { draft.has_chief = use.is_on(); }},
      {{"cpu", "N", "CPUs for each replica, such as 4 or 500m"},
       size,
       [](Draft& draft, const Use& use) { size_for_all(draft).millicpus = parse_millicpus(use.text()); }},
      {{"memory", "SIZE", "Memory for each replica, such as 16Gi"},
       size,
       [](Draft& draft, const Use& use) { size_for_all(draft).memory_bytes = parse_bytes(use.text()); }},
      {{"gpu", "[TYPE:]N", "GPUs for each replica but parameter servers, such as t4:2"}, size, set_gpus},
      {{"tpu", "TYPE", "A TPU slice, such as v5litepod-16; sets the nodes"}, size, set_tpu},
      {{"tpu-topology", "SHAPE", "The slice's chips, such as 4x4x8, where not the usual"},
       size,
       [](Draft& draft, const Use& use) { tpu_of(draft).topology = use.text(); }},
      {{"tpu-chips-per-host", "N", "4 spreads an eight-chip slice over two hosts"},
       size,
       [](Draft& draft, const Use& use) { tpu_of(draft).chips_per_host = count_in(use, 1); }},
      {{"num-slices", "N", "How many TPU slices"},
       size,
       [](Draft& draft, const Use& use) { tpu_of(draft).slices = count_in(use, 1); }},
      {local_path({"job-dir", "URI", "Where the job writes its results"}), data, set_text<&JobSpec::job_dir>},
      {cli::toggle("pass-job-dir", "Whether --job-dir follows the program's arguments (default: for a module)"), data,
       [](Draft& draft, const Use& use) { draft.spec.pass_job_dir = use.is_on(); }},
      {local_path(repeating(shaped(
           record, {"mount", "source=URI,path=DIR", "Mount storage; also takes read-only=true and secret=NAME"}))),
       data, add_mount},
      {local_path(repeating({"map", "FROM=TO", "Rewrite a storage prefix wherever the job names it"})), data,
       add_mapping},
      {{"storage-secret", "NAME", "The cluster's Secret that holds the storage key"},
       data,
       set_text<&JobSpec::storage_secret>},
      {repeating(shaped(record, {"scratch", "size=SIZE,path=DIR", "An empty disk for each replica"})), data,
       add_scratch},
  };
}

std::vector<Flag> environment_and_policy_flags() {
  using enum Group;
  return {
      {local_path(repeating({"env-file", "FILE", "Variables, as NAME=VALUE lines"})), environment, add_env_file},
      {repeating({"env", "NAME=VALUE", "A variable"}), environment, add_variable},
      {repeating({"secret", "NAME[=SECRET/KEY]", "A secret variable, from this shell or from a Secret of the cluster"}),
       environment, add_secret},
      {repeating(shaped(list, {"labels", "KEY=VALUE,...", "Labels on the job"})), environment, add_labels},
      {cli::toggle("spot", "Run on spot machines; evictions do not count as restarts"), policy,
       [](Draft& draft, const Use& use) { draft.spec.spot = use.is_on(); }},
      {{"max-restarts", "N", "Restart a failed job up to N times (default: 0)"},
       policy,
       [](Draft& draft, const Use& use) { draft.spec.max_restarts = count_in(use, 0); }},
      {{"max-run-time", "DURATION", "Fail the job after this long, such as 2h"},
       policy,
       set_duration<&JobSpec::max_run_time>},
      {{"grace-period", "DURATION", "The time between SIGTERM and SIGKILL (default: 30s)"},
       policy,
       set_duration<&JobSpec::grace_period>},
      {{.name = "success",
        .placeholder = "RULE",
        .help = "Whose exit ends the job (default: by framework)",
        .choices = {"chief", "all"}},
       policy,
       [](Draft& draft, const Use& use) { draft.spec.success = parse_success_rule(use.text()); }},
      {{"queue", "NAME", "The Kueue queue to wait in"}, policy, set_text<&JobSpec::queue>},
      {{"ttl", "DURATION", "Delete the job this long after its end, such as 7d"}, policy, set_duration<&JobSpec::ttl>},
      {local_path({"overlay", "FILE", "YAML to merge into the pod template, or the request's body"}), policy,
       set_overlay},
  };
}

}  // namespace

std::vector<Flag> own_flags() {
  std::vector<Flag> all;
  for (const auto& part : {program_and_code_flags(), size_and_data_flags(), environment_and_policy_flags()}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

}  // namespace train::cli
