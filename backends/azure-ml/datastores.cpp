#include "backends/azure-ml/datastores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "backends/common/secret_lookups.hpp"
#include "core/base/percent.hpp"

namespace train::azure_ml {
namespace {

// Nothing for a datastore that is not a blob container, a Data Lake file system or a file share.
std::optional<Uri> store_behind(const Value& properties) {
  Uri store{.account = properties["accountName"].text(), .suffix = "core.windows.net"};
  const auto& type = properties["datastoreType"].text();
  if (type == "AzureFile") {
    store.kind = Uri::Kind::azure_files;
    store.container = properties["fileShareName"].text();
  } else if (type == "AzureBlob") {
    store.kind = Uri::Kind::azure_blob;
    store.container = properties["containerName"].text();
  } else if (type == "AzureDataLakeGen2") {
    // A file system is a container by another name.
    store.kind = Uri::Kind::azure_blob;
    store.container = properties["filesystem"].text();
  } else {
    return std::nullopt;
  }
  return store;
}

// A datastore's name cannot hold a dash.
std::string new_datastore_name(const Uri& uri) {
  const auto* service = uri.kind == Uri::Kind::azure_files ? "files" : "blob";
  return fmt::format("train_{}_{}_{}", service, uri.account, replace_all(uri.container, "-", "_"));
}

// The key itself is left for `reserve_secret` to add.
Value datastore_properties(const Uri& uri, bool with_key) {
  const bool is_share = uri.kind == Uri::Kind::azure_files;
  Value credentials = Map{{"credentialsType", "None"}};
  if (with_key) credentials = Map{{"credentialsType", "AccountKey"}, {"secrets", Map{{"secretsType", "AccountKey"}}}};

  return Map{{"datastoreType", is_share ? "AzureFile" : "AzureBlob"},
             {"accountName", uri.account},
             {is_share ? "fileShareName" : "containerName", uri.container},
             {"endpoint", uri.suffix},
             {"credentials", credentials}};
}

void add_datastore(Plan& plan, const std::string& name, const Uri& uri, const Settings& settings) {
  const auto id = settings.workspace_path + "/datastores/" + name;
  const auto has_this_id = [&](const Value& object) { return object["id"].text() == id; };
  if (std::ranges::any_of(plan.shared, has_this_id)) return;

  plan.shared.emplace_back(Map{{"id", id}, {"properties", datastore_properties(uri, settings.copy_storage_key)}});
  if (settings.copy_storage_key) {
    const PlanPath key{.section = PlanPath::Section::shared,
                       .object = plan.shared.size() - 1,
                       .keys = {"properties", "credentials", "secrets", "key"}};
    reserve_secret(plan, key, azure_account_key_of(uri));
  }
  plan.submit_only_steps.push_back(
      fmt::format("register {} as the datastore {}, unless the workspace has one for it", uri.root().text(), name));
}

}  // namespace

Facts discover_datastores(const Settings& settings, azure::Client& arm) {
  Facts facts;
  arm.list("GET", settings.workspace_path + "/datastores", {}, [&](const Value& datastore) {
    const auto& properties = datastore["properties"];
    const auto store = store_behind(properties);
    if (!store) return;

    const bool is_keyless = properties["credentials"]["credentialsType"].text() == "None";
    // The user has asked for a datastore with the key, so one without it does not count.
    if (is_keyless && settings.copy_storage_key) return;

    const auto& name = datastore["name"].text();
    facts.datastores.push_back({*store, name});
    if (is_keyless) facts.keyless_datastores.push_back(name);
  });

  // The first datastore for a container is used, and stored credentials work where an identity may lack a role.
  const auto has_credentials = [&](const azure::StoreName& each) {
    return !contains(facts.keyless_datastores, each.name);
  };
  std::ranges::stable_partition(facts.datastores, has_credentials);
  return facts;
}

std::optional<Uri> root_of_datastore(const std::string& name, const Settings& settings, azure::Client& arm) {
  const auto datastore = arm.get(settings.workspace_path + "/datastores/" + url_encode(name)).value_or(Value());
  auto root = store_behind(datastore["properties"]);
  if (root && datastore["properties"].has("endpoint")) root->suffix = datastore["properties"]["endpoint"].text();
  return root;
}

Datastore find_or_add_datastore(Plan& plan, const Uri& uri, const Settings& settings, const Facts& facts) {
  auto name = azure::find_store_name(settings.datastores.get(), uri);
  if (name.empty()) name = azure::find_store_name(facts.datastores, uri);
  if (!name.empty()) return {.name = name, .is_keyless = contains(facts.keyless_datastores, name)};

  name = new_datastore_name(uri);
  add_datastore(plan, name, uri, settings);
  return {.name = name, .is_keyless = !settings.copy_storage_key};
}

std::string datastore_folder_uri(const Datastore& datastore, const Uri& folder) {
  // The top of a datastore gets a slash too: Microsoft's SDK refuses a URI with nothing after "paths/".
  return fmt::format("azureml://datastores/{}/paths/{}/", datastore.name, folder.path);
}

bool holds_account_key(const Value& object) { return object["properties"]["credentials"].has("secrets"); }

void check_mountable(const Value& object) {
  const auto& share = object["properties"]["fileShareName"];
  if (share.is_null() || holds_account_key(object)) return;
  throw Error(
      ErrorKind::rejected,
      fmt::format("the workspace has no datastore for the share {}, and Azure ML mounts a share only with its key",
                  share.text()),
      "give --copy-storage-key once, to register it");
}

}  // namespace train::azure_ml
