#pragma once

#include <string>

#include "core/storage/uri.hpp"

namespace train {

// Where a storage account is, and what opens it.
struct AzureCredentials {
  // With no slash at the end.
  std::string endpoint;
  // The account's key. Either or both of these may be empty.
  std::string key;
  // The query of a shared access signature, still encoded. Requests use it in preference to the key.
  std::string sas;
};

// For the account that holds `uri`, from the URI's own query and the AZURE_STORAGE_ variables.
// A variable counts only for the account that it names, so that no key is sent to another.
AzureCredentials find_azure_credentials(const Uri& uri);

}  // namespace train
