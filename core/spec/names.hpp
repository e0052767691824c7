#pragma once

#include <string>
#include <string_view>

namespace train {

// Each throws a usage error for a name that is not valid.
void check_job_name(std::string_view name);
bool is_variable_name(std::string_view name);
void check_variable_name(std::string_view name);
void check_label(std::string_view key, std::string_view value);
void check_module_name(const std::string& name);

// `name` as a DNS label that starts with a letter. If anything had to change it ends in a hash, so that
// different names stay different. Jobs are found by this name: it must never change between releases.
std::string dns_name(std::string_view name, std::size_t max_length = 40);

}  // namespace train
