#include "cli/job/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/flags/flag.hpp"
#include "core/catalog/machines.hpp"
#include "core/catalog/runtimes.hpp"
#include "core/catalog/tpus.hpp"
#include "core/code/bundle.hpp"
#include "core/spec/replicas.hpp"

namespace train::cli {
namespace {

using enum RoleKind;

void set_nodes(Draft& draft, int nodes) {
  draft.set_count(worker, nodes - 1);
  draft.role(chief);
}

void resolve_tpu_nodes(Draft& draft) {
  auto& spec = draft.spec;
  if (!spec.tpu) return;
  auto& tpu = *spec.tpu;
  if (tpu.type.empty()) throw usage_error("the job has settings for a TPU, but no TPU", "give --tpu TYPE");
  if (draft.worker_is_tpu) {
    const auto& node = draft.role(worker);
    if (node.replicas > 1) throw usage_error("a cloud_tpu worker is the whole TPU, so its count must be 1");
    if (!node.image.empty() && node.image != spec.image)
      draft.notices.ignored("the worker's image is ignored: a TPU runs no program of its own");
    spec.roles.erase(worker);
  }
  const auto slice = resolve_tpu(tpu);
  const bool usual_shape = tpu.topology.empty();
  tpu.type = slice.type;
  if (!usual_shape) tpu.topology = slice.topology;
  const int hosts = slice.hosts() * tpu.slices;
  const int asked = draft.nodes.value_or(
      spec.roles.contains(worker) && !draft.has_applied("num-slices") ? replica_count(spec) : hosts);
  if (asked != hosts || spec.roles.contains(ps) || spec.roles.contains(evaluator)) {
    throw usage_error(fmt::format("{} of {} has {}, and each runs one replica", count_of(tpu.slices, "slice"), tpu.type,
                                  count_of(hosts, "host")),
                      "leave out --nodes and the counts: the TPU sets them");
  }
  if (replica_count(spec) != hosts) draft.nodes = hosts;
}

void size_like_chief(Size& size, const Size& model, RoleKind kind) {
  if (!size.machine_type.empty() || size.millicpus > 0 || size.memory_bytes > 0) return;
  const auto own_gpus = size.accelerator;
  const bool gpu_machine = !model.machine_type.empty() && find_machine(model.machine_type).built_in.count > 0;
  if (kind == ps && gpu_machine) return;
  size = model;
  if (kind == ps || own_gpus.count > 0) size.accelerator = own_gpus;
}

void apply_common_size(const Draft& draft, RoleKind kind, Size& size) {
  const auto choose = [](std::int64_t forced, std::int64_t own, std::int64_t fallback) {
    return forced > 0 ? forced : own > 0 ? own : fallback;
  };
  // A target's sizes beat only a target's own machine type.
  const auto fallback =
      size.machine_type.empty() || draft.target_machines.contains(size.machine_type) ? draft.default_size : Size();
  size.millicpus = choose(draft.forced_size.millicpus, size.millicpus, fallback.millicpus);
  size.memory_bytes = choose(draft.forced_size.memory_bytes, size.memory_bytes, fallback.memory_bytes);
  if (kind == ps) return;
  if (size.accelerator.count == 0 && !draft.spec.tpu) size.accelerator = draft.default_size.accelerator;
  if (const auto& gpus = draft.forced_gpus) {
    size.accelerator = {gpus->type.empty() && gpus->count > 0 ? size.accelerator.type : gpus->type, gpus->count};
  }
}

void resolve_roles(Draft& draft) {
  auto& roles = draft.spec.roles;
  const bool flags_made_roles = !draft.sized_like_chief.empty();
  if (!roles.contains(worker) || roles.at(worker).replicas == 0 || flags_made_roles) draft.role(chief);
  if (draft.nodes && draft.has_applied("worker-count"))
    throw usage_error("--nodes and --worker-count both say how many workers there are", "keep one of the two");
  resolve_tpu_nodes(draft);
  if (draft.nodes) {
    const bool chiefless = !roles.contains(chief);
    if (chiefless) draft.role(worker).replicas = *draft.nodes;
    if (!chiefless) set_nodes(draft, *draft.nodes);
  }
  for (auto& [kind, role] : roles) {
    if (kind != chief && role.replicas == 0 && (role.size != Size() || !role.image.empty()) &&
        !draft.sized_like_chief.contains(kind)) {
      draft.notices.ignored(
          fmt::format("the settings for {} replicas are ignored, as no count is given for them", name_of(kind)));
    }
    if (draft.sized_like_chief.contains(kind) && roles.contains(chief))
      size_like_chief(role.size, roles.at(chief).size, kind);
  }
  if (!draft.has_chief && roles.contains(chief)) {
    if (draft.role(worker).replicas == 0) size_like_chief(draft.role(worker).size, roles.at(chief).size, worker);
    draft.role(worker).replicas += roles.at(chief).replicas;
    roles.erase(chief);
  }
  std::erase_if(roles, [](const auto& entry) { return entry.second.replicas == 0; });
  for (auto& [kind, role] : roles) apply_common_size(draft, kind, role.size);
}

void resolve_runtime(Draft& draft, const Target& target, Notices& notices) {
  auto& spec = draft.spec;
  const auto& version = spec.runtime_version;
  const bool uses_runtime = !version.empty() && !draft.custom_container && (draft.runtime_given || spec.image.empty());
  if (uses_runtime && !draft.framework_given) spec.framework = Framework::tensorflow;
  // AI Platform's rule for the first replica's name.
  if (draft.use_chief) {
    spec.tf_master = !*draft.use_chief && !(uses_runtime && version.starts_with("2."));
  } else if (uses_runtime || draft.custom_container) {
    spec.tf_master = (draft.custom_container || version.starts_with("1.")) && !spec.roles.contains(evaluator);
  }
  if (!uses_runtime) return;
  if (!spec.image.empty() || target.images.contains(version)) {
    if (spec.image.empty()) spec.image = target.images.at(version);
    notices.note(fmt::format("runtime {} runs as {}", version, spec.image));
    return;
  }
  const auto [image, python] = runtime_image(version, spec.python_version, uses_gpus(spec));
  spec.image = image;
  if (python.starts_with('2')) spec.python_version = python;
  const bool other_python = !spec.python_version.empty() && spec.python_version != python;
  notices.note(
      fmt::format("runtime {} runs as {}, which has Python {}{} and lacks pandas, scikit-learn, XGBoost and gsutil "
                  "(--requirements adds packages; a target's `images` chooses another)",
                  version, image, python, other_python ? ", not " + spec.python_version + "," : ""));
}

void substitute(JobSpec& spec, const Target& target, Notices& notices) {
  const auto replace = [&](std::string& name, const StringMap& table) {
    const auto other = lookup(table, name);
    if (other.empty() || other == name) return;
    notices.note(fmt::format("target {} uses {} for {}", target.name, other, name));
    name = other;
  };
  replace(spec.image, target.images);
  for (auto& [kind, role] : spec.roles) {
    replace(role.size.accelerator.type, target.accelerators);
    replace(role.image, target.images);
    if (role.image == spec.image) role.image.clear();
    if (role.program == spec.program) role.program.reset();
  }
}

void resolve_key(Draft& draft, const std::string& project) {
  if (draft.kms.empty()) return;
  auto key = lookup(draft.kms, "kms-key");
  if (!key.starts_with("projects/")) {
    draft.kms.emplace("kms-project", project);
    for (const auto* part : {"kms-key", "kms-keyring", "kms-location", "kms-project"}) {
      if (lookup(draft.kms, part).empty())
        throw usage_error(fmt::format("the encryption key's name is incomplete: --{} is missing", part));
    }
    key = fmt::format("projects/{}/locations/{}/keyRings/{}/cryptoKeys/{}", draft.kms["kms-project"],
                      draft.kms["kms-location"], draft.kms["kms-keyring"], key);
  }
  draft.spec.provider_settings.set("kmsKeyName", key);
}

// Leaves the choice unset where it is the default, so that equal jobs have equal digests in every dialect.
void resolve_job_dir(Draft& draft) {
  auto& spec = draft.spec;
  if (spec.job_dir.starts_with("gs://") && spec.job_dir.rfind('/') == std::string_view("gs:/").size())
    spec.job_dir += '/';
  if (!draft.passes_job_dir && (draft.dialect == Dialect::ai_platform || draft.custom_container))
    draft.passes_job_dir = true;
  if (!spec.pass_job_dir) spec.pass_job_dir = draft.passes_job_dir;
  const bool one_program =
      std::ranges::none_of(spec.roles, [](const auto& role) { return role.second.program.has_value(); });
  if (spec.job_dir.empty() || (one_program && spec.pass_job_dir == (spec.program.kind == Program::Kind::module)))
    spec.pass_job_dir.reset();
}

void resolve_labels(Draft& draft) {
  auto& labels = draft.spec.labels;
  Strings dropped;
  for (const auto& [key, value] : draft.config_labels) {
    if (!draft.has_applied("labels")) labels[key] = value;
    if (!labels.contains(key)) dropped.push_back(key);
  }
  if (!dropped.empty())
    draft.notices.ignored("--labels replaces the config's labels, as in gcloud, which drops " + join(dropped, ", "));
}

void warn_of_slips(Draft& draft) {
  const auto& spec = draft.spec;
  const auto& program = spec.program;
  const bool program_given =
      draft.has_applied("module-name") || draft.has_applied("script") || draft.has_applied("shell");
  for (const auto& [kind, role] : spec.roles) {
    if (draft.has_applied("image") && !role.image.empty())
      draft.notices.warn(
          fmt::format("--image does not reach the {}, which has its own: {}", name_of(kind), role.image));
    if (program_given && role.program)
      draft.notices.warn(fmt::format("the {} keeps the program that the config gives it", name_of(kind)));
  }
  if (program.kind == Program::Kind::command && program.words.size() == 1 && contains(program.words[0], " ")) {
    draft.notices.warn(fmt::format(
        "--command takes '{}' as one program's name; separate words with commas, or use --shell", program.words[0]));
  }
  if (program.kind == Program::Kind::shell && !spec.args.empty() && !contains(program.words[0], "$")) {
    draft.notices.warn("the --shell text does not use its arguments; put \"$@\" where they belong");
  }
}

}  // namespace

void apply_layer(Draft& draft, const Uses& uses, bool is_target) {
  draft.in_target = is_target;
  draft.applied.clear();
  for (const auto& flag : flags()) {
    if (!flag.apply) continue;
    std::vector<const Use*> own;
    for (const auto& use : uses) {
      if (use.setting == &flag.setting) own.push_back(&use);
    }
    if (!flag.setting.repeats && own.size() > 1) {
      if (flag.setting.shape == Setting::Shape::list && own.front()->values != own.back()->values) {
        draft.notices.ignored(
            fmt::format("only the last --{} counts, as in gcloud; join the values with commas", flag.setting.name));
      }
      own = {own.back()};
    }
    for (const auto* use : own) {
      try {
        flag.apply(draft, *use);
      } catch (const Error& error) {
        throw error.at(use->place);
      }
      if (!draft.has_applied(flag.setting.name)) draft.applied.emplace_back(flag.setting.name);
    }
  }
}

JobSpec resolve(Draft& draft, const Target& target, const std::string& project, bool runs_images) {
  Notices unheard;
  auto& about_images = runs_images ? draft.notices : unheard;
  resolve_roles(draft);
  resolve_runtime(draft, target, about_images);
  substitute(draft.spec, target, about_images);
  resolve_key(draft, project);
  resolve_job_dir(draft);
  resolve_labels(draft);
  if (draft.spec.nproc_per_node > 0 && draft.spec.framework == Framework::unknown)
    draft.spec.framework = Framework::pytorch;
  // AI Platform installed them in this order.
  std::ranges::stable_partition(draft.spec.code.packages, is_remote);
  warn_of_slips(draft);
  return draft.spec;
}

}  // namespace train::cli
