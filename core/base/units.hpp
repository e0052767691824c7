#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace train {

using Seconds = std::chrono::seconds;
using Milliseconds = std::chrono::milliseconds;

constexpr std::int64_t kKiB = 1024;
constexpr std::int64_t kMiB = 1024 * kKiB;
constexpr std::int64_t kGiB = 1024 * kMiB;
constexpr std::int64_t kMillicpusPerCpu = 1000;

// "90", "90s", "1.5h", "1h30m", "7d". Parts of a second are rounded up.
Seconds parse_duration(std::string_view text);
std::string format_duration(Seconds duration);

// "2", "0.5" or "500m", in thousandths of a CPU.
std::int64_t parse_millicpus(std::string_view text);
std::string format_millicpus(std::int64_t millicpus);

// "512Mi", "16Gi", "16GiB", "2G", "2GB" or a number of bytes.
std::int64_t parse_bytes(std::string_view text);
// Exact, in the form that parse_bytes and Kubernetes read.
std::string format_quantity(std::int64_t bytes);
// Rounded for people: "1.5 MiB".
std::string format_size(std::uint64_t bytes);

}  // namespace train
