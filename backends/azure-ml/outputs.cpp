#include "backends/azure-ml/outputs.hpp"

namespace train::azure_ml {
namespace {

// azureml://datastores/NAME/paths/PATH. The service's own have no "paths/".
DatastoreFolder parse_datastore_uri(const std::string& uri) {
  constexpr std::string_view kPaths = "paths/";
  auto [datastore, path] = cut(cut(uri, "azureml://datastores/").second, "/");
  if (path.starts_with(kPaths)) path.erase(0, kPaths.size());
  return {.datastore = datastore, .path = trim_trailing(path, '/')};
}

}  // namespace

DatastoreFolder output_folder_of(const Value& resource) {
  const auto& job = resource["properties"];
  const auto assignment = split_once(job["command"].text(), R"( TRAIN_JOB_DIR="${{outputs.)");
  if (!assignment) return parse_datastore_uri(job["outputs"]["default"]["uri"].text());

  const auto [output, rest] = cut(cut(assignment->second, " ").first, R"(}}")");
  // Any other path is quoted for the shell.
  if (!only_alnum_or(rest, "/-_.")) return {};
  auto folder = parse_datastore_uri(job["outputs"][output]["uri"].text());
  folder.path += rest;
  return folder;
}

}  // namespace train::azure_ml
