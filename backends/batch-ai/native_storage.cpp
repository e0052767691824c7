#include "backends/batch-ai/native_storage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/batch-ai/settings.hpp"
#include "core/base/redaction.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/spec/names.hpp"

namespace train::batch_ai {
namespace {

constexpr const char* kJobRootVariable = "AZ_BATCHAI_JOB_MOUNT_ROOT";
constexpr const char* kClusterRootVariable = "AZ_BATCHAI_MOUNT_ROOT";
constexpr const char* kJobRoot = "/mnt/batch/job";
// The same as on the service's own nodes.
constexpr const char* kClusterRoot = "/mnt/batch/tasks/shared/LS_root/mounts";

// `az batchai` fills in <NAME> from the variable of this name.
constexpr const char* kAccountVariable = "AZURE_BATCHAI_STORAGE_ACCOUNT";
// What a dry run shows for an account that it does not know.
constexpr const char* kUnknownAccount = "youraccount";

// Both spellings of each root, and the cluster's real path, become $NAME.
std::string with_plain_roots(std::string text) {
  for (const auto* variable : {kJobRootVariable, kClusterRootVariable}) {
    text = replace_variable(text, variable, fmt::format("${}", variable));
  }
  return replace_all(text, kClusterRoot, fmt::format("${}", kClusterRootVariable));
}

std::string relative_mount_path(const Fields& volume) {
  const auto field = volume.required("relativeMountPath");
  auto path = trim_trailing(normal_path(field.text()), '/');
  if (path.empty() || path == "." || path.starts_with('/') || path.starts_with("..")) {
    throw field.error("it must name a folder below the mount root");
  }
  return path;
}

std::string directory_variable(std::string_view prefix, const Fields& directory) {
  const auto id = directory.required("id");
  auto name = fmt::format("{}{}", prefix, id.text());
  if (!is_variable_name(name)) throw id.error("it becomes part of a variable's name", "use letters, digits and _");
  return name;
}

}  // namespace

Fields job_json_fields(const Field& map, const Strings& known_keys) {
  return {map, known_keys, Fields::Spelling::any_case};
}

Prelude StorageReader::read(const Fields& properties) {
  if (const auto field = properties["mountVolumes"]) read_job_volumes(*field);
  find_cluster_folders(properties.whole());
  if (const auto field = properties["stdOutErrPathPrefix"]) read_log_folder(*field);

  Prelude prelude;
  link_folders(kJobRootVariable, prelude);
  if (!import_.is_at_home() || moves_cluster_folder_) link_folders(kClusterRootVariable, prelude);
  read_directories(properties, prelude);
  return prelude;
}

void StorageReader::read_job_volumes(const Field& volumes) {
  const auto lists =
      job_json_fields(volumes, {"azureFileShares", "azureBlobFileSystems", "fileServers", "unmanagedFileSystems"});
  for (const auto& volume : lists.items("azureFileShares")) read_job_volume(volume, /*is_share=*/true);
  for (const auto& volume : lists.items("azureBlobFileSystems")) read_job_volume(volume, /*is_share=*/false);

  for (const auto& list : lists.unread()) {
    for (const auto& volume : list.items()) {
      const auto name = relative_mount_path(job_json_fields(
          volume, {"relativeMountPath", "fileServer", "sourceDirectory", "mountOptions", "mountCommand"}));
      const auto path = join_path(kJobRoot, name);
      folders_.push_back({kJobRootVariable, name, path, import_.is_supplied(path)});
      if (folders_.back().is_supplied) continue;
      import_.require(volume, "only Batch AI could mount this",
                      fmt::format("give --mount source=nfs://SERVER/FOLDER,path={}", shell_quote(path)));
    }
  }
}

void StorageReader::read_job_volume(const Field& volume, bool is_share) {
  Strings keys{"accountName", "credentials", "relativeMountPath"};
  append(keys,
         is_share ? Strings{"azureFileUrl", "fileMode", "directoryMode"} : Strings{"containerName", "mountOptions"});
  const auto fields = job_json_fields(volume, keys);
  const auto name = relative_mount_path(fields);
  const auto path = join_path(kJobRoot, name);

  bool is_supplied = import_.is_supplied(path);
  if (!is_supplied) {
    const auto source =
        is_share ? with_account(fields.required("azureFileUrl"))
                 : fmt::format("https://{}.blob.core.windows.net/{}", with_account(fields.required("accountName")),
                               fields.required("containerName").text());
    is_supplied = import_.attach(volume, {.source = trim_trailing(source, '/'), .path = path});
  }
  folders_.push_back({kJobRootVariable, name, path, is_supplied});

  // A share's URL has its account too.
  for (const auto* key : {"accountName", "azureFileUrl", "containerName"}) fields.pass_over(key);
  if (const auto field = fields["credentials"]) read_credentials(*field);
  import_.ignore_unread(fields);
}

std::string StorageReader::with_account(const Field& field) {
  const auto placeholder = fmt::format("<{}>", kAccountVariable);
  if (!contains(field.text(), placeholder)) return field.text();
  const auto account = environment_or(kAccountVariable);
  if (account.empty()) {
    import_.require(field, "the storage account is a placeholder", fmt::format("export {}=ACCOUNT", kAccountVariable));
  }
  return replace_all(field.text(), placeholder, account.empty() ? kUnknownAccount : account);
}

void StorageReader::read_credentials(const Field& credentials) {
  const auto fields = job_json_fields(credentials, {"accountKey", "accountKeySecretReference"});
  if (const auto key = fields["accountKey"]; key && !key->text().starts_with('<')) register_secret(key->text());
  import_.ignore(credentials, "train reaches storage with your own Azure login, or with $AZURE_STORAGE_KEY");
}

// Only the cluster knows its mounts, so they are found by the paths that lead into them.
void StorageReader::find_cluster_folders(const Field& field) {
  const auto& value = field.value();
  if (value.is_list() || value.is_map()) {
    for (const auto& child : value.is_list() ? field.items() : field.members()) find_cluster_folders(child);
    return;
  }

  const auto pieces = split(with_plain_roots(value.text()), fmt::format("${}/", kClusterRootVariable));
  for (std::size_t index = 1; index < pieces.size(); ++index) {
    const auto& rest = pieces[index];
    const auto is_in_name = [](char c) { return is_alnum(c) || c == '-' || c == '_' || c == '.'; };
    const std::string name(rest.begin(), std::ranges::find_if_not(rest, is_in_name));
    const auto is_it = [&](const Folder& each) {
      return each.root_variable == kClusterRootVariable && each.name == name;
    };
    if (!name.empty() && !name.starts_with('.') && std::ranges::none_of(folders_, is_it))
      add_cluster_folder(field, name);
  }
}

void StorageReader::add_cluster_folder(const Field& field, const std::string& name) {
  const auto path = join_path(kClusterRoot, name);
  const auto spelling = fmt::format("${}/{}", kClusterRootVariable, name);
  const auto& path_map = import_.given().path_map;

  std::string source;
  for (const auto& each : azure::parse_store_names(import_.request().settings, kClusterMount)) {
    if (each.name == name) source = each.store.text();
  }
  for (const auto& each : {path, spelling}) {
    if (!find_map_rule(path_map, each)) continue;
    source = apply_map(path_map, each);
    moves_cluster_folder_ = true;
  }

  if (import_.is_supplied(path)) moves_cluster_folder_ = true;

  const bool has_job_home = !import_.given().job_dir.empty() || !import_.given().staging.empty();
  if (source.empty() && import_.is_at_home() && !import_.is_supplied(path) && !has_job_home) {
    // train has to put its launcher into that storage.
    import_.require(field, fmt::format("the file does not say what the cluster mounts at {}", name),
                    fmt::format("give --cluster-mount https://ACCOUNT.file.core.windows.net/SHARE={}", name));
    source = fmt::format("https://{}.file.core.windows.net/{}", kUnknownAccount, name);
    import_.job.settings.put(kClusterMount, source + "=" + name);
  }

  const bool is_supplied =
      source.empty() ? import_.is_supplied(path) : import_.attach(field, {.source = source, .path = path});
  folders_.push_back({kClusterRootVariable, name, path, is_supplied});
  if (source.empty() && !is_supplied && !import_.is_at_home()) {
    import_.require(field, fmt::format("only the Batch AI cluster knew what it mounts at {}", name),
                    fmt::format("say where that data is now, with --map {}", shell_quote(spelling + "=LOCATION")));
  }
}

// It becomes the job dir.
void StorageReader::read_log_folder(const Field& field) {
  const auto written = with_plain_roots(field.text());
  for (const auto& folder : folders_) {
    const auto below =
        path_below(fmt::format("${}/{}", folder.root_variable, folder.name), trim_trailing(written, '/'));
    if (!below || !import_.given().job_dir.empty()) continue;
    if (folder.is_supplied) import_.spec.job_dir = join_path(folder.path, *below);
    return;
  }
  import_.ignore(field, "`train logs` prints the job's output");
}

// Several backends choose where each mount is. Links put them under one root again.
void StorageReader::link_folders(const std::string& root_variable, Prelude& prelude) {
  const auto is_here = [&](const Folder& folder) { return folder.root_variable == root_variable; };
  if (std::ranges::none_of(folders_, is_here)) return;

  prelude.set(root_variable, "$(mktemp -d)");
  for (std::size_t index = 0; index < folders_.size(); ++index) {
    const auto& folder = folders_[index];
    if (!is_here(folder)) continue;
    const auto variable = fmt::format("TRAIN_MOUNT_{}", index + 1);
    import_.spec.env[variable] = folder.path;
    const auto in_root = [&](const std::string& name) {
      return fmt::format("\"${}\"/{}", root_variable, shell_quote(name));
    };
    if (contains(folder.name, "/")) prelude.add("mkdir -p " + in_root(parent_path(folder.name)));
    prelude.add(fmt::format("ln -s \"${}\" {} || exit", variable, in_root(folder.name)));
  }
}

void StorageReader::read_directories(const Fields& properties, Prelude& prelude) {
  for (const auto& directory : properties.items("inputDirectories")) {
    const auto fields = job_json_fields(directory, {"id", "path"});
    prelude.set(directory_variable("AZ_BATCHAI_INPUT_", fields), word_with_variables(fields.required("path").text()));
  }

  for (const auto& directory : properties.items("outputDirectories")) {
    const auto fields = job_json_fields(directory, {"id", "pathPrefix", "pathSuffix", "type", "createNew"});
    const auto variable = directory_variable("AZ_BATCHAI_OUTPUT_", fields);
    bool is_new_for_each_job = true;
    fields.read("createNew", is_new_for_each_job);
    std::string suffix;
    fields.read("pathSuffix", suffix);

    auto path = trim_trailing(fields.required("pathPrefix").text(), '/');
    if (is_new_for_each_job) path += "/$TRAIN_JOB_NAME";
    if (!suffix.empty()) path += "/" + suffix;
    prelude.set(variable, word_with_variables(path));
    prelude.add(fmt::format("mkdir -p \"${}\" || exit", variable));
    import_.ignore_unread(fields);
  }
}

}  // namespace train::batch_ai
