#include "core/submit/recorded_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/backend/record.hpp"
#include "core/base/error.hpp"
#include "core/base/redaction.hpp"
#include "core/code/bundle_facts.hpp"
#include "core/code/packages.hpp"
#include "core/code/stored_archive.hpp"
#include "core/code/text_edits.hpp"

namespace train {
namespace {

constexpr const char* kSubmitAnew = "submit the job again from its source folder";

Error not_in_code_error(const std::string& path) {
  return usage_error(fmt::format("the job's code does not have {}, and a rerun sends no other", path),
                     "use `train run` or `train submit` for new code");
}

void restore_packages(Bundle& bundle, const Strings& packages) {
  for (const auto& package : packages) {
    const auto name = place_of_package(package);
    if (is_fetched_package(package)) {
      // A --map of the earlier job's may have led to a local file, which was then sent.
      if (!bundle.files.contains(name)) bundle.remote_files[name] = package;
    } else if (!bundle.files.contains(name)) {
      throw not_in_code_error(package);
    }
    bundle.packages.push_back(name);
  }
}

void check_scripts_are_known(const Bundle& bundle, const JobSpec& spec) {
  for (const auto& [kind, role] : spec.roles) {
    const auto& program = program_of(spec, kind);
    const bool is_script = program.kind == Program::Kind::script;
    if (is_script && !bundle.scripts.contains(program.words.at(0))) throw not_in_code_error(program.words.at(0));
  }
}

// Nothing if the edits do not fit, or hold a secret that was masked.
std::optional<std::string> original_text(const std::string& sent, const Value& stored_edits) {
  std::vector<TextEdit> edits;
  for (const auto& stored : stored_edits.items()) {
    const auto& parts = stored.items();
    if (parts.size() != 3 || contains(parts[2].text(), kMask)) return std::nullopt;
    edits.push_back({.offset = static_cast<std::size_t>(parts[0].integer()),
                     .length = static_cast<std::size_t>(parts[1].integer()),
                     .text = parts[2].text()});
  }
  return apply_edits(sent, edits);
}

// Returns the files whose content is no longer that in the archive.
StringMap map_paths_again(Bundle& bundle, const Strings& names, const RecordedCode& code, const TextRewriter& map_paths,
                          Notices& notices) {
  StringMap changed;
  for (const auto& name : names) {
    if (!bundle.files.contains(name)) throw not_in_code_error(name);
    auto& file = bundle.files.at(name);
    if (!file.content) continue;

    const auto sent = *file.content;
    const auto original = original_text(sent, code.facts["originals"][name]);
    if (!original || code.lacks_originals) {
      notices.warn(
          fmt::format("{} keeps the paths that it was given for the earlier job, which this job may not have "
                      "mounted; its record does not have the original ones",
                      name));
    }
    file.content = original.value_or(sent);
    rewrite_file(bundle, name, map_paths, notices);

    const auto content = file.content.value_or(sent);
    if (content != sent) changed[name] = content;
  }
  return changed;
}

}  // namespace

void require_whole_record(const JobStatus& job) {
  const auto& record = job.record;
  const auto refusal = [&](std::string_view cause, const char* hint) {
    return Error(ErrorKind::rejected, fmt::format("cannot rerun job {}: {}", job.name, cause), hint);
  };
  if (record.is_null()) {
    throw refusal("it has no record of what it ran, as with any job that train 0.1.0 submitted", kSubmitAnew);
  }
  if (record["version"].integer() > kJobRecordVersion) throw refusal("a newer train submitted it", "upgrade train");
  if (contains(record["omitted"].texts(), "spec")) {
    throw refusal("the service had no room for its spec in its record", kSubmitAnew);
  }
  if (!recorded_spec(record).is_map()) throw refusal("its record is damaged", kSubmitAnew);
}

RecordedCode fetch_recorded_code(JobService& service, const JobStatus& job) {
  const auto& facts = job.record["code"];
  if (facts.is_null()) return {};

  auto archive = service.fetch_code(job);
  const auto& location = facts["location"].text();
  const auto place = location.empty() ? "the service" : location;
  if (!archive) {
    throw Error(ErrorKind::rejected, fmt::format("the code of job {} is gone from {}", job.name, place), kSubmitAnew);
  }
  if (archive->digest != facts["digest"].text()) {
    throw Error(
        ErrorKind::rejected,
        fmt::format("the code of job {} has changed in {}: its SHA-256 is not the recorded one", job.name, place),
        kSubmitAnew);
  }
  return {.archive = std::move(archive),
          .facts = facts,
          .lacks_originals = contains(job.record["omitted"].texts(), "originals")};
}

void restore_code(Job& job, const JobSpec& spec, const RecordedCode& code, const TextRewriter& map_paths,
                  Notices& notices) {
  Strings shipped;
  for (const auto& file : spec.code.files) shipped.push_back(place_of(file, spec.code));

  job.bundle = read_bundle_facts(code.facts);
  if (code.archive) job.bundle.files = list_archive(*code.archive, shipped);
  restore_packages(job.bundle, spec.code.packages);
  check_scripts_are_known(job.bundle, spec);

  const auto changed = map_paths_again(job.bundle, shipped, code, map_paths, notices);
  for (const auto& [name, content] : changed) notices.note(name + " has other storage paths than in the earlier job");
  job.archive = code.archive && !changed.empty() ? repack(*code.archive, changed) : code.archive;
}

}  // namespace train
