#include "cli/gcloud/local_train.hpp"

#include "backends/registry.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/os/paths.hpp"

namespace train::cli {
namespace {

// gcloud runs the module from the package's parent folder.
std::string folder_to_run_in(const std::string& module, std::string package) {
  const auto top_level = cut(module, ".").first;
  if (package.empty()) {
    // Without --package-path, the current folder either holds the package or is the package.
    const bool is_here = path_exists(top_level) || path_exists(top_level + ".py");
    package = is_here ? top_level : ".";
  }
  if (!path_exists(package) && package != top_level)
    throw usage_error(package + " does not exist").at("--package-path");
  return parent_path(absolute_path(package));
}

void drop_replica_counts(FlagValues& command_line, const FlagTable& table, Reporter& reporter) {
  bool dropped_any = false;
  for (const auto* name : {"worker-count", "parameter-server-count", "evaluator-count"}) {
    if (command_line.remove(table.named(name))) dropped_any = true;
  }
  if (dropped_any) reporter.warn("the counts are ignored without --distributed");
}

}  // namespace

Destination local_train_destination(FlagValues& command_line, const FlagTable& table, Reporter& reporter) {
  const auto module = command_line.get(table.named("module-name"));
  if (module.empty()) throw usage_error("--module-name is missing");
  if (command_line.has(kTarget) || command_line.has(kBackend)) {
    throw usage_error("`local train` always runs on this machine", "use `train submit` to choose where");
  }

  // Here --package-path says where to run. Nothing is uploaded.
  const auto& package_path = table.named("package-path");
  const auto folder = folder_to_run_in(module, command_line.get(package_path));
  command_line.remove(package_path);
  if (!command_line.is_on(table.named("distributed"))) drop_replica_counts(command_line, table, reporter);

  return foreground_destination(table, {{"work-dir", folder}});
}

Destination foreground_destination(const FlagTable& table, StringMap settings) {
  settings.merge(StringMap{{"stream-logs", "true"}, {"cancel-on-exit", "true"}, {"format", "none"}});
  FlagValues layer;
  for (const auto& [name, text] : settings) {
    layer.add({.flag = &table.named(name), .items = {text}, .location = "--" + name});
  }
  return {.target = {.layers = {layer}}, .backend = local_backend().info().name};
}

}  // namespace train::cli
