#include "core/code/bundle_facts.hpp"

namespace train {
namespace {

Value write_dependencies(const Dependencies& dependencies) {
  Value out;
  out.set_unless_empty("condaFile", dependencies.conda_file);
  out.set_unless_empty("uvProject", dependencies.uv_project);
  out.set_unless_empty("uvLocked", dependencies.uv_project_is_locked);
  out.set_unless_empty("withoutUv", dependencies.without_uv);
  out.set_unless_empty("requirements", dependencies.requirements_files);
  out.set_unless_empty("subfolder", dependencies.subfolder);
  out.set_unless_empty("subfolderRequirements", dependencies.requirements_in_subfolder);
  out.set_unless_empty("inputs", dependencies.inputs);
  out.set_unless_empty("includeCode", dependencies.include_code);
  out.set_unless_empty("includeEditableCode", dependencies.include_editable_code);
  return out;
}

Dependencies read_dependencies(const Value& stored) {
  return {.conda_file = stored["condaFile"].text(),
          .uv_project = stored["uvProject"].text(),
          .uv_project_is_locked = stored["uvLocked"].is_true(),
          .without_uv = stored["withoutUv"].text(),
          .requirements_files = stored["requirements"].texts(),
          .subfolder = stored["subfolder"].text(),
          .requirements_in_subfolder = stored["subfolderRequirements"].text(),
          .inputs = stored["inputs"].texts(),
          .include_code = stored["includeCode"].is_true(),
          .include_editable_code = stored["includeEditableCode"].is_true()};
}

}  // namespace

Value write_bundle_facts(const Bundle& bundle) {
  Value project;
  project.set_unless_empty("folder", bundle.project.folder);
  project.set_unless_empty("optional", bundle.project.is_optional);
  project.set_unless_empty("version", bundle.project.version);

  Value facts;
  for (const auto& [path, command] : bundle.scripts) facts.slot("scripts").set(path, command);
  facts.set_unless_empty("dependencies", write_dependencies(bundle.dependencies));
  facts.set_unless_empty("project", project);
  facts.set_unless_empty("importFolder", bundle.import_folder);
  facts.set_unless_empty("hypertune", bundle.mentions_hypertune);
  return facts;
}

Bundle read_bundle_facts(const Value& facts) {
  const auto& project = facts["project"];
  Bundle bundle{.dependencies = read_dependencies(facts["dependencies"]),
                .project = {.folder = project["folder"].text(),
                            .is_optional = project["optional"].is_true(),
                            .version = project["version"].text()},
                .import_folder = facts["importFolder"].text(),
                .mentions_hypertune = facts["hypertune"].is_true()};
  for (const auto& [path, command] : facts["scripts"].members()) {
    if (!command.texts().empty()) bundle.scripts[path] = command.texts();
  }
  return bundle;
}

}  // namespace train
