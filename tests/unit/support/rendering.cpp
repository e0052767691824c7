#include "unit/support/rendering.hpp"

#include <algorithm>
#include <stdexcept>

#include "backends/registry.hpp"
#include "core/document/document.hpp"
#include "core/os/environment.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"
#include "core/spec/spec_check.hpp"
#include "core/spec/spec_file.hpp"
#include "core/submit/submit.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// Read at start-up, before a Sandbox can hide the variable.
const bool kUpdateGoldenFiles = !environment_or("TRAIN_UPDATE_GOLDEN").empty();

}  // namespace

JobSpec spec_from_yaml(const std::string& job_file) {
  auto document = parse_document(job_file, "job.yaml");
  document.set("apiVersion", kFileVersion);
  JobSpec spec;
  read_spec(Field(document, "job.yaml"), spec);
  if (spec.roles.empty()) spec.roles[RoleKind::chief] = {};
  check_spec(spec);
  return spec;
}

SettingValues setting_values(const Backend& backend, const SettingList& settings) {
  const auto& declared = backend.info().settings;
  SettingValues values;
  for (const auto& [name, value] : settings) {
    const auto setting = std::ranges::find(declared, name, &Setting::name);
    if (setting == declared.end()) throw std::logic_error("the backend has no setting " + name);
    values.put(**setting, value);
  }
  return values;
}

Rendered render_job_file(const std::string& backend, const std::string& job_file, const SettingList& settings) {
  FakeWorld world;
  const auto& chosen = find_backend(backend);
  Session session(chosen, setting_values(chosen, settings), world.context);
  auto planned =
      plan_job(session, spec_from_yaml(job_file), {.prepare = {.needs_secret_values = false}, .discover = false});
  return {std::move(planned.plan), world.reporter.lines};
}

void check_golden(const std::string& name, const std::string& text) {
  const auto path = join_path(TRAIN_GOLDEN_FOLDER, name);
  if (kUpdateGoldenFiles) {
    make_folders(parent_path(path));
    write_file_atomically(path, text, 0644);
  }
  INFO("if the change to " << name << " is intended, run the tests with TRAIN_UPDATE_GOLDEN=1");
  CHECK(text == read_file(path));
}

}  // namespace train
