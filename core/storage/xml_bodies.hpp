#pragma once

#include <string>

#include "core/base/text.hpp"

// The XML bodies of requests to the stores.
namespace train {

// https://learn.microsoft.com/en-us/rest/api/storageservices/put-block-list
std::string azure_block_list_xml(const Strings& block_ids);
// https://learn.microsoft.com/en-us/rest/api/storageservices/get-user-delegation-key
std::string azure_key_info_xml(const std::string& start, const std::string& expiry);
// https://docs.aws.amazon.com/AmazonS3/latest/API/API_CompleteMultipartUpload.html
std::string s3_part_list_xml(const Strings& etags);

}  // namespace train
