#pragma once

#include <optional>

#include "core/storage/azure_account.hpp"
#include "core/storage/azure_signing.hpp"
#include "core/storage/grantor.hpp"

namespace train {

// Grants access with a shared access signature (SAS): the user's own, or one that is signed with the account's key or
// for the user's Entra login. A SAS can name one file, but no folder, so one for writing covers the container or share.
class AzureGrantor : public Grantor {
 public:
  // `account` must outlive this.
  explicit AzureGrantor(AzureAccount& account) : account_(account) {}

  void check_can_grant_writing() override;
  WriteGrant grant_writing(const std::string& folder, const std::string& subfolder) override;
  ReadGrant grant_reading(const std::string& folder, const Strings& names) override;

 private:
  const SasKey& signing_key();
  SasKey request_delegation_key();
  [[nodiscard]] GrantExpiry expiry_of_own_sas() const;
  [[nodiscard]] std::string folder_url(const std::string& folder) const;

  AzureAccount& account_;
  std::optional<SasKey> key_;
  // Of what `key_` signs.
  Time expiry_;
};

}  // namespace train
