#include "cli/commands/common/build_spec.hpp"

#include <algorithm>

#include "backends/registry.hpp"
#include "cli/flags/flag.hpp"
#include "cli/gcloud/config.hpp"
#include "cli/job/resolve.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/auth/gcloud_properties.hpp"
#include "core/os/paths.hpp"

namespace train::cli {
namespace {

std::string value_of(const Call& call, std::string_view flag) { return call.get(find_flag(flag)->setting); }

}  // namespace

JobSpec build_spec(const Call& call, const Backend* backend, Notices& notices) {
  Draft draft{.dialect = call.dialect};
  for (const auto& layer : call.target.layers) apply_layer(draft, layer, true);
  if (const auto config = call.get(kConfig); !config.empty()) read_config(config, draft);
  if (std::ranges::count_if(call.uses, [](const Use& use) { return use.is(kConfig); }) > 1)
    draft.notices.ignored("only the last --config counts, as in gcloud");
  apply_layer(draft, call.uses, false);
  if (call.program_args) {
    if (draft.has_applied("args"))
      throw usage_error("the program's arguments are given both with --args and after --", "keep one of the two");
    draft.set_args(*call.program_args);
  }
  if (!call.operands.empty()) {
    if (draft.has_applied("display-name")) throw usage_error("the job is named twice, also with --display-name");
    draft.spec.name = call.operands[0];
  }
  const auto has = [&](Feature feature) { return !backend || supports(backend->info().capabilities, feature); };
  const auto property = [&](const char* name) { return gcloud_property(name, value_of(call, "configuration")); };
  // Only gcloud's own words, for Google's own service, read gcloud's default region.
  if (draft.spec.region.empty() && has(Feature::provider_settings) && call.dialect != Dialect::own) {
    draft.spec.region = property(call.dialect == Dialect::vertex ? "ai/region" : "compute/region");
  }
  auto project = value_of(call, "project");
  if (project.empty() && !draft.kms.empty()) project = property("core/project");
  auto spec = resolve(draft, call.target, project, has(Feature::image));
  notices = std::move(draft.notices);
  return spec;
}

void adapt_local_train(Call& call) {
  const auto add = [&](std::string_view flag, const std::string& value) {
    call.uses.insert(call.uses.begin(), {&find_flag(flag)->setting, {value}, "--" + std::string(flag)});
  };
  const auto drop = [&](std::string_view flag) {
    return std::erase_if(call.uses, [&](const Use& use) { return use.setting->name == flag; });
  };
  const auto module = value_of(call, "module-name");
  if (module.empty()) throw usage_error("--module-name is missing");
  if (call.find(kTarget) || call.find(kBackend))
    throw usage_error("`local train` always runs on this machine", "use `train submit` to choose where");
  // Without --package-path gcloud takes the current folder for the package, and runs in its parent.
  const auto top = split(module, ".")[0];
  auto package = value_of(call, "package-path");
  if (package.empty()) package = path_exists(top) || path_exists(top + ".py") ? top : ".";
  if (!path_exists(package) && package != top) throw usage_error(package + " does not exist").at("--package-path");
  drop("package-path");
  add("work-dir", parent_path(absolute_path(package)));
  if (!call.is_on(find_flag("distributed")->setting) &&
      drop("worker-count") + drop("parameter-server-count") + drop("evaluator-count") > 0) {
    call.terminal.warn("the counts are ignored without --distributed");
  }
  call.backend = local_backend().info().name;
  add(kStreamLogs.name, "true");
  add(kCancelOnExit.name, "true");
  add(kFormat.name, "none");
}

}  // namespace train::cli
