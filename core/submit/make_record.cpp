#include "core/submit/make_record.hpp"

#include <algorithm>
#include <set>

#include "core/backend/record.hpp"
#include "core/base/redaction.hpp"
#include "core/code/bundle_facts.hpp"
#include "core/code/text_edits.hpp"
#include "core/os/git_state.hpp"
#include "core/os/paths.hpp"
#include "core/spec/masked_file.hpp"
#include "core/spec/spec_file.hpp"

namespace train {
namespace {

// A path of the code that says nothing of where the checkout is. It keeps its last part, which the digest counts.
std::string portable_path(const std::string& given, const Code& code) {
  if (given.empty() || is_remote(given)) return given;

  auto path = given.starts_with("file://") ? parse_uri(given).path : given;
  const auto normal = normal_path(path);
  const bool leaves_current_folder = normal.starts_with('/') || normal == "." || split(normal, "/").front() == "..";
  if (!leaves_current_folder) return path;

  const auto absolute = absolute_path(path);
  const auto in_source = code.source.empty() ? "" : path_below(absolute_path(code.source), absolute).value_or("");
  return in_source.empty() ? base_name(absolute) : in_source;
}

JobSpec portable_spec(const JobSpec& given) {
  const auto make_portable = [&](std::string& path) { path = portable_path(path, given.code); };
  const auto make_script_portable = [&](Program& program) {
    if (program.kind == Program::Kind::script) make_portable(program.words.at(0));
  };

  auto spec = given;
  auto& code = spec.code;
  if (code.source.starts_with('/')) code.source = ".";
  make_portable(code.package_path);
  make_portable(code.requirements);
  for (auto& folder : code.extra_folders) make_portable(folder);
  for (auto& package : code.packages) make_portable(package);
  for (auto& file : code.files) make_portable(file.path);

  make_script_portable(spec.program);
  for (auto& [kind, role] : spec.roles) {
    auto& program = role.program;
    if (program) make_script_portable(*program);
  }
  return spec;
}

// For each --file whose paths were rewritten, the edits that give the user's own text back.
Value edits_to_originals(const Job& job) {
  const auto& texts = job.origin.rewritten_texts;
  Value originals;
  for (const auto& name : job.bundle.text_files) {
    const auto text = std::ranges::find(texts, job.bundle.files.at(name).content.value_or(""), &RewrittenText::after);
    if (text == texts.end()) continue;
    for (const auto& edit : find_edits(text->after, text->before)) {
      const auto offset = static_cast<std::int64_t>(edit.offset);
      const auto length = static_cast<std::int64_t>(edit.length);
      originals.slot(name).push(List{offset, length, redact(edit.text)});
    }
  }
  return originals;
}

Value record_code(const Job& job, const Archive& archive) {
  auto facts = write_bundle_facts(job.bundle);
  if (facts.has("scripts")) {
    for (auto& [path, command] : facts.slot("scripts").edit_members()) path = portable_path(path, job.origin.spec.code);
  }

  Value code = Map{{"digest", archive.digest}};
  for (const auto& [key, fact] : facts.members()) code.set(key, fact);
  code.set_unless_empty("originals", edits_to_originals(job));
  return code;
}

std::string reachable_job_dir(const Job& job, const BackendInfo& backend) {
  const auto& in_replica = job.spec.job_dir;
  if (job.results) return job.results->text();
  return backend.data.sees_this_machine() && !is_remote(in_replica) ? in_replica : "";
}

// The folder whose repository the job's code comes from.
std::string folder_of_code(const JobSpec& spec) {
  if (!spec.code.source.empty()) return spec.code.source;
  if (!spec.code.package_path.empty()) return spec.code.package_path;
  if (spec.program.kind == Program::Kind::script) return parent_path(spec.program.words.at(0));
  return ".";
}

bool sends_untracked_file(const Bundle& bundle, const GitState& state) {
  if (state.untracked.empty()) return false;
  const std::set<std::string> untracked(state.untracked.begin(), state.untracked.end());

  for (const auto& [name, file] : bundle.files) {
    const bool is_from_disk = !file.version.empty() && !file.is_empty_folder;
    if (!is_from_disk) continue;
    const Path path = Path(real_path(parent_path(file.path))) / base_name(file.path);
    for (auto part = path; part.has_relative_path(); part = part.parent_path()) {
      if (untracked.contains(part)) return true;
    }
  }
  return false;
}

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

Value record_git(const Job& job) {
  const auto state = read_git_state(folder_of_code(job.origin.spec));
  if (!state) return {};
  // An untracked file that is not sent, such as an earlier job's output, changes nothing about this job.
  const bool is_dirty = state->has_changes || sends_untracked_file(job.bundle, *state);
  return Map{{"commit", text_or_null(state->commit)}, {"branch", text_or_null(state->branch)}, {"dirty", is_dirty}};
}

}  // namespace

Value make_record(const Job& job, const BackendInfo& backend, const Provenance& provenance) {
  Value record = Map{{"version", kJobRecordVersion}, {"submitter", provenance.submitter}};
  record.set_unless_empty("git", provenance.git ? *provenance.git : record_git(job));
  record.set_unless_empty("rerunOf", provenance.rerun_of);
  record.set_unless_empty("jobDir", reachable_job_dir(job, backend));
  record.set("spec", mask_job_file(write_spec(portable_spec(job.origin.spec))));
  record.set_unless_empty("settings", job.origin.identifying_settings);
  record.set_unless_empty("turnedOff", provenance.turned_off);
  if (job.archive) record.set("code", record_code(job, *job.archive));
  return record;
}

}  // namespace train
