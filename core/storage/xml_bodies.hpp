#pragma once

#include <string>

#include "core/base/text.hpp"

// The XML requests that join uploaded parts into a file.
namespace train {

// https://learn.microsoft.com/en-us/rest/api/storageservices/put-block-list
std::string azure_block_list_xml(const Strings& block_ids);
// https://docs.aws.amazon.com/AmazonS3/latest/API/API_CompleteMultipartUpload.html
std::string s3_part_list_xml(const Strings& etags);

}  // namespace train
