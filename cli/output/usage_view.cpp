#include "cli/output/usage_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/output/table.hpp"

namespace train::cli {
namespace {

constexpr const char* kNoFigure = "-";

Value number_or_null(std::optional<std::int64_t> number) { return number ? Value(*number) : Value(); }

Value gpu_record(const GpuUsage& gpu) {
  return Map{{"index", gpu.index},
             {"model", gpu.model},
             {"utilization", number_or_null(gpu.busy_percent)},
             {"memory", number_or_null(gpu.used_bytes)},
             {"memoryTotal", number_or_null(gpu.total_bytes)}};
}

std::string size_cell(std::optional<std::int64_t> bytes) {
  return bytes ? format_size(static_cast<std::uint64_t>(*bytes)) : kNoFigure;
}

Strings gpu_cells(const GpuUsage& gpu) {
  return {fmt::format("{}: {}", gpu.index, gpu.model),
          gpu.busy_percent ? fmt::format("{}%", *gpu.busy_percent) : kNoFigure,
          gpu.used_bytes ? fmt::format("{} of {}", size_cell(gpu.used_bytes), size_cell(gpu.total_bytes)) : kNoFigure};
}

Strings replica_cells(const Measurement& measurement) {
  Strings cells{measurement.replica.replica.name(), name_of(measurement.replica.state)};
  if (const auto& usage = measurement.usage) {
    append(cells,
           {fmt::format("{:.2f}", usage->cpu_cores), size_cell(usage->memory_bytes), size_cell(usage->memory_limit)});
  }
  return cells;
}

std::vector<GpuUsage> gpus_of(const Measurement& measurement) {
  return measurement.usage ? measurement.usage->gpus : std::vector<GpuUsage>();
}

}  // namespace

Strings usage_fields() { return {"replica", "state", "cpu", "memory", "memoryLimit", "gpus", "error"}; }

Value usage_record(const Measurement& measurement) {
  constexpr double kHundredths = 100;
  const auto& usage = measurement.usage;
  List gpus;
  for (const auto& gpu : gpus_of(measurement)) gpus.push_back(gpu_record(gpu));
  return Map{{"replica", measurement.replica.replica.name()},
             {"state", name_of(measurement.replica.state)},
             {"cpu", usage ? Value::decimal(std::round(usage->cpu_cores * kHundredths) / kHundredths) : Value()},
             {"memory", usage ? Value(usage->memory_bytes) : Value()},
             {"memoryLimit", usage ? number_or_null(usage->memory_limit) : Value()},
             {"gpus", std::move(gpus)},
             {"error", measurement.failure ? Value(measurement.failure->what()) : Value()}};
}

std::string usage_table(const std::vector<Measurement>& measurements) {
  Strings heading{"REPLICA", "STATE", "CPU CORES", "MEMORY", "MEMORY LIMIT"};
  const auto first_gpu_column = heading.size();
  const bool has_gpus = std::ranges::any_of(measurements, [](const auto& each) { return !gpus_of(each).empty(); });
  if (has_gpus) append(heading, {"GPU", "GPU USE", "GPU MEMORY"});

  std::vector<Strings> rows{heading};
  for (const auto& measurement : measurements) {
    auto row = replica_cells(measurement);
    const auto gpus = gpus_of(measurement);
    if (gpus.empty()) {
      row.resize(heading.size(), kNoFigure);
      rows.push_back(row);
    }
    for (const auto& gpu : gpus) {
      append(row, gpu_cells(gpu));
      rows.push_back(row);
      row = Strings(first_gpu_column);
    }
  }
  return make_table(rows);
}

}  // namespace train::cli
