#include "cli/gcloud/local_train.hpp"

#include "backends/registry.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/os/paths.hpp"

namespace train::cli {
namespace {

const Flag& flag_named(const FlagTable& table, std::string_view name) {
  const auto* flag = table.find(name).flag;
  if (!flag) throw Error(ErrorKind::bug, "there is no flag --" + std::string(name));
  return *flag;
}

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
    if (command_line.remove(flag_named(table, name))) dropped_any = true;
  }
  if (dropped_any) reporter.warn("the counts are ignored without --distributed");
}

}  // namespace

Destination local_train_destination(FlagValues& command_line, const FlagTable& table, Reporter& reporter) {
  const auto module = command_line.get(flag_named(table, "module-name"));
  if (module.empty()) throw usage_error("--module-name is missing");
  if (command_line.has(kTarget) || command_line.has(kBackend)) {
    throw usage_error("`local train` always runs on this machine", "use `train submit` to choose where");
  }

  // Here --package-path says where to run. Nothing is uploaded.
  const auto& package_path = flag_named(table, "package-path");
  const auto folder = folder_to_run_in(module, command_line.get(package_path));
  command_line.remove(package_path);
  if (!command_line.is_on(flag_named(table, "distributed"))) drop_replica_counts(command_line, table, reporter);

  const StringMap settings{
      {"work-dir", folder}, {"stream-logs", "true"}, {"cancel-on-exit", "true"}, {"format", "none"}};
  FlagValues layer;
  for (const auto& [name, text] : settings) {
    layer.add({.flag = &flag_named(table, name), .items = {text}, .location = "--" + name});
  }
  return {.target = {.layers = {layer}}, .backend = local_backend().info().name};
}

}  // namespace train::cli
