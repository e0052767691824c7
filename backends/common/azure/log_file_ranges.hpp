#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "backends/common/azure/log_files.hpp"

// Reading a part of a log file.
namespace train::azure {

// Up to `size` bytes from `offset` on. Empty if the file ends before that, and nothing if it is not found.
std::optional<std::string> read_range(HttpClient& http, const LogFile& file, std::uint64_t offset, std::size_t size);

// The offset of the file's last `bytes` bytes. Zero if the server does not tell the file's size.
std::uint64_t offset_of_last_bytes(HttpClient& http, const LogFile& file, std::uint64_t bytes);
// The offset of a line that at least `lines` whole lines follow, or else zero.
std::uint64_t offset_of_last_lines(HttpClient& http, const LogFile& file, int lines);

}  // namespace train::azure
