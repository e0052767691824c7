#include "core/submit/prepare.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "core/auth/logins.hpp"
#include "core/base/error.hpp"
#include "core/base/key_like.hpp"
#include "core/base/redaction.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/catalog/machines.hpp"
#include "core/code/rewrite_file.hpp"
#include "core/document/json.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/spec/spec_file.hpp"
#include "core/submit/job_dir.hpp"

// A Job has two specs. `origin.spec` is the job as the user gave it: it never changes here, and it gives the identity.
// `spec` is the job as a replica sees it, and is what a backend renders.
namespace train {
namespace {

// The secrets that come from this machine's environment, by name. Their values are left out unless `needs_values`.
StringMap read_caller_secrets(const JobSpec& spec, bool needs_values, const StringMap& known_values = {}) {
  StringMap values;
  for (const auto& [name, source] : spec.secrets) {
    if (!source.from_caller()) continue;

    const auto value = known_values.contains(name) ? known_values.at(name) : environment_or(name);
    if (needs_values && value.empty() && !environment(name) && may_be_key(name)) {
      throw usage_error("--secret names a variable that is not set, or was given a value in place of a name",
                        "export the value as NAME, and give --secret NAME");
    }
    if (needs_values && value.empty()) {
      const auto* problem = environment(name) ? "empty" : "not set";
      throw usage_error(fmt::format("--secret {0}: the variable {0} is {1}", name, problem),
                        "export it before running train");
    }
    register_secret(value);
    values[name] = needs_values ? value : "";
  }
  return values;
}

// A user may pass this machine's own cloud keys on as plain variables.
void hide_own_credentials(const JobSpec& spec, Notices& notices) {
  for (const auto& [name, value] : spec.env) {
    if (value.empty()) continue;
    for (const auto& credential : credential_variable_names()) {
      if (value != environment_or(credential)) continue;
      register_secret(value);
      notices.warn(
          fmt::format("the variable {} holds your {}, which every reader of the job can then see; --secret avoids that",
                      name, credential));
    }
  }
}

// --map also redirects where packages come from.
JobSpec with_mapped_packages(JobSpec spec) {
  for (auto& package : spec.code.packages) package = apply_map(spec.path_map, package);
  return spec;
}

// Everything in a spec that chooses which files are sent, in a form that can be compared.
Value code_inputs(const JobSpec& spec) {
  std::set<std::string> scripts;
  for (const auto& [kind, role] : spec.roles) {
    const auto& program = program_of(spec, kind);
    if (program.kind == Program::Kind::script) scripts.insert(program.words.at(0));
  }
  Strings files;
  for (const auto& file : spec.code.files) files.push_back(file.path);

  return Map{{"source", spec.code.source},
             {"install", spec.code.installs_source},
             {"startIn", spec.code.start_folder},
             {"extraDirs", spec.code.extra_folders},
             {"bash", spec.code.runs_scripts_with_bash},
             {"packagePath", spec.code.package_path},
             {"packages", spec.code.packages},
             {"requirements", spec.code.requirements},
             {"scripts", Strings(scripts.begin(), scripts.end())},
             {"files", files}};
}

void take_replica_view(Job& job, const PathMapper& mapper) {
  job.spec = mapper.mapped_spec();
  job.unmounted = mapper.unmounted();
}

// The two steps are one, because a path in a --file is mapped too, and may add a mount.
void pack_code_and_map_paths(Job& job, const BackendInfo& backend, const PrepareOptions& options, Notices& notices) {
  const auto spec = with_mapped_packages(job.origin.spec);
  if (!options.recorded_code) job.bundle = collect_code(spec, notices, options.reach);

  PathMapper mapper(spec, backend.data, backend.name, notices);
  mapper.map_job();
  const auto map_paths = [&](std::string_view text) {
    auto rewritten = mapper.rewrite(text);
    job.origin.rewritten_texts.push_back({.before = std::string(text), .after = rewritten});
    return rewritten;
  };
  if (options.recorded_code) {
    restore_code(job, spec, *options.recorded_code, map_paths, notices);
  } else {
    for (const auto& file : spec.code.files) rewrite_file(job.bundle, place_of(file, spec.code), map_paths, notices);
    if (!job.bundle.files.empty()) job.archive = pack(job.bundle.files);
  }
  take_replica_view(job, mapper);
}

// The same with the code of `earlier`. False, with nothing changed, if that code is not right for `job`.
bool reuse_code_and_map_paths(Job& job, const Job& earlier, const BackendInfo& backend, Notices& notices) {
  const auto spec = with_mapped_packages(job.origin.spec);
  if (code_inputs(spec) != code_inputs(with_mapped_packages(earlier.origin.spec))) return false;

  Notices mapping_notices;
  PathMapper mapper(spec, backend.data, backend.name, mapping_notices);
  mapper.map_job();
  // This also gives the job the mounts that those files need.
  for (const auto& text : earlier.origin.rewritten_texts) {
    const auto rewritten = mapper.rewrite(text.before);
    if (rewritten != text.after) return false;
  }
  take_replica_view(job, mapper);
  notices.add_all(mapping_notices);

  job.bundle = earlier.bundle;
  job.archive = earlier.archive;
  job.origin.rewritten_texts = earlier.origin.rewritten_texts;
  return true;
}

void replace_retired_gpus(JobSpec& spec, const Strings& chosen_by_target, Notices& notices) {
  for (auto& [kind, role] : spec.roles) {
    auto& type = role.size.accelerator.type;
    const auto successor = gpu_successor(type);
    if (!successor || contains(chosen_by_target, type)) continue;
    notices.note(
        fmt::format("{} is retired; using {} (a target's `accelerators` can choose another)", type, *successor));
    type = *successor;
  }
}

Identity identity_of(const Job& job) {
  const auto code_digest = job.archive ? job.archive->digest : std::string();
  return identify(job.origin.spec, code_digest, job.origin.identifying_settings);
}

}  // namespace

Job prepare_job(JobSpec spec, const BackendInfo& backend, const StringMap& identifying_settings,
                const PrepareOptions& options, Notices& notices) {
  Job job{.origin = {.spec = std::move(spec), .identifying_settings = identifying_settings}};
  const JobSpec& given = job.origin.spec;

  job.secret_values = read_caller_secrets(given, options.needs_secret_values, options.secret_values);
  check_support(given, backend.name, backend.capabilities, notices);
  if (!backend.takes_machine_types) {
    for (const auto& [kind, role] : given.roles) require_known_size(role.size);
  }
  job.results = location_in_store(given, given.job_dir);
  job.staging = given.staging.empty() ? job.results : location_in_store(given, given.staging);

  bool reused_code = false;
  if (options.reuse_code_of) reused_code = reuse_code_and_map_paths(job, *options.reuse_code_of, backend, notices);
  if (!reused_code) pack_code_and_map_paths(job, backend, options, notices);
  job.identity = identity_of(job);
  if (!job.results) job.results = folder_behind_job_dir(job.spec, backend);

  check_job_dir(job, backend, notices);
  if (!given.metrics_dirs.empty() && !has_program(given)) {
    notices.ignored("--metrics-dir has no effect on an image's own entrypoint; name the program with --command");
  }
  if (given.search && given.search->stops_early && !supports(backend.capabilities, Feature::cancel)) {
    throw usage_error(fmt::format("backend {} cannot cancel a job, as early stopping would", backend.name));
  }
  const bool has_only_current_gpus =
      supports(backend.capabilities, Feature::gpus) && !supports(backend.capabilities, Feature::retired_gpus);
  if (has_only_current_gpus) replace_retired_gpus(job.spec, options.chosen_gpus, notices);
  if (options.provenance) job.record = make_record(job, backend, *options.provenance);
  return job;
}

void register_secrets(const JobSpec& spec, Notices& notices) {
  read_caller_secrets(spec, /*needs_values=*/false);  // reading registers them
  hide_own_credentials(spec, notices);
  register_signatures(to_json(write_spec(spec)));
}

void rename_job(Job& job, const std::string& name) {
  job.origin.spec.name = name;
  job.spec.name = name;
  if (job.record.has("spec")) job.record.slot("spec").set("name", name);
  job.identity = identity_of(job);
}

}  // namespace train
