#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"
#include "core/base/time.hpp"

namespace train {

// One value of one metric.
struct Report {
  std::int64_t step = 0;
  double value = 0;
  std::optional<Time> time;

  bool operator==(const Report&) const = default;
};

// In the order of reporting.
using Curve = std::vector<Report>;

// From the least to the most deliberate way to report.
enum class MetricSource : std::uint8_t { text, event_file, hypertune };

// Which data a folder's event files are about, by its name.
enum class DataSplit : std::uint8_t { validation, test, other };

struct MetricOrigin {
  MetricSource source = MetricSource::text;
  // Empty for a file in the job dir.
  std::string replica;
  // Of an event file, relative to the folder that was searched, such as "validation".
  std::string folder;
};

// What a job has reported. A metric that comes from several places is taken from one: the most deliberate source, and
// of that the replica with the lowest rank.
class Metrics {
 public:
  // Without a `step`, reports are counted from 1. A report from a file that is read twice is kept once.
  void add(const MetricOrigin& origin, std::string_view tag, std::optional<std::int64_t> step, double value,
           std::optional<Time> time);

  // Drops the reports of event files that are older than `time`.
  void forget_events_before(Time time);

  // Sorted. An event file's metric is called FOLDER/TAG, unless it is in the top folder.
  [[nodiscard]] Strings names() const;
  [[nodiscard]] bool has_source(MetricSource source) const;
  // The metrics that a user may mean by `name`, of which none is more likely than another. Of an event files' tag, that
  // is the one from evaluation, and Keras's "val_loss" is validation/epoch_loss.
  [[nodiscard]] Strings meanings(const std::string& name) const;
  // `name` must be among the names.
  [[nodiscard]] Curve curve(const std::string& name) const;

 private:
  struct Series {
    MetricOrigin origin;
    std::string tag;
    Curve reports;
  };

  [[nodiscard]] Strings names_of_tag(const std::string& tag, DataSplit split) const;

  std::map<std::string, Series> series_;
};

// At most `count` of the reports, evenly spaced, with the first and the last.
Curve thinned(const Curve& curve, std::size_t count);

}  // namespace train
