#pragma once

#include <string>

#include "backends/azure-ml/settings.hpp"
#include "backends/common/azure/client.hpp"
#include "core/backend/plan.hpp"
#include "core/storage/uri.hpp"

// A job reaches a container or share through a datastore: the workspace's record of it, with or without its key.
namespace train::azure_ml {

struct Datastore {
  std::string name;
  // Without a key, the job reads it with an identity: the cluster's or the user's.
  bool is_keyless = false;
};

// Lists the workspace's datastores.
Facts discover_datastores(const Settings& settings, azure::Client& arm);

// The container or share behind a datastore. Nothing if there is no such datastore, or it is of another kind.
std::optional<Uri> root_of_datastore(const std::string& name, const Settings& settings, azure::Client& arm);

// The datastore for the container or share that holds `uri`. If none is known, adds one to the Plan's shared objects.
Datastore find_or_add_datastore(Plan& plan, const Uri& uri, const Settings& settings, const Facts& facts);

// How a job names a folder of the container or share behind `datastore`.
std::string datastore_folder_uri(const Datastore& datastore, const Uri& folder);

// Whether a shared object of the Plan is a datastore that is given the account's key.
bool holds_account_key(const Value& object);
// Throws if a shared object of the Plan is a datastore that Azure ML could not mount.
void check_mountable(const Value& object);

}  // namespace train::azure_ml
