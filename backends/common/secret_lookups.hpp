#pragma once

#include "core/backend/plan.hpp"
#include "core/storage/uri.hpp"

// The storage credentials that a submit can put into a Plan, with `reserve_secret`.
namespace train {

// A presigned URL that gives read access to the file at `uri` for a week.
SecretLookup presigned_url_of(const Uri& uri);
SecretLookup azure_account_key_of(const Uri& uri);
// These two refuse temporary credentials, which would expire while the job runs.
SecretLookup s3_access_key_id();
SecretLookup s3_secret_access_key();

}  // namespace train
