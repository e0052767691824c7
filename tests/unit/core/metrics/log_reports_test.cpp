#include "core/metrics/log_reports.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/metrics/event_file.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// "name step:value step:value; name ..."
std::string summary_of(const Metrics& metrics) {
  Strings curves;
  for (const auto& name : metrics.names()) {
    curves.push_back(name);
    for (const auto& report : metrics.curve(name)) curves.back() += fmt::format(" {}:{}", report.step, report.value);
  }
  return join(curves, "; ");
}

std::string metrics_in(const Strings& lines) {
  Metrics metrics;
  for (const auto& line : lines) read_log_line(line, "chief-0", std::nullopt, metrics);
  return summary_of(metrics);
}

// An Event at step 7, whose summary has one value with the tag "a" and these further fields.
std::string event_record(const std::string& value_fields_in_hex) {
  const auto with_size = [](char field, const std::string& bytes) {
    return std::string{field, static_cast<char>(bytes.size())} + bytes;
  };
  const auto value = with_size('\x0a', "a") + from_hex(value_fields_in_hex).value_or("");
  const auto event = "\x10\x07" + with_size('\x2a', with_size('\x0a', value));
  return static_cast<char>(event.size()) + std::string(11, '\0') + event + std::string(4, '\0');
}

}  // namespace

TEST_CASE("name=value in a log is a report") {
  const auto [lines, expected] = GENERATE(table<Strings, std::string>({
      {{"loss=0.5", "loss=.25"}, "loss 1:0.5 2:0.25"},
      {{"epoch=1 step=30 val/acc = 93.5%, lr=+1e-3."}, "lr 30:0.001; val/acc 30:93.5"},
      {{"epoch=2.5 loss=tensor(-1.5, grad_fn=<Mean>)"}, "epoch 1:2.5; loss 1:-1.5"},
      {{"\r 10%| loss=9\r100%| [1/2, \x1b[1mloss\x1b[0m=3]"}, "loss 1:3"},
      {{"a=np.float64(0.1) b=[0.5] c='0.3' d=tensor([2.]) e=Array(4, dtype=int32) f=[1, 2] g=cuda(0)"},
       "a 1:0.1; b 1:0.5; c 1:0.3; d 1:2; e 1:4"},
      {{"a=1,234.5 b=1,c=2 d=1234,567 e=-1,000,000"}, "a 1:1234.5; b 1:1; c 1:2; d 1:1234; e 1:-1000000"},
      {{"\r 10%| loss=9\r 90%| loss=3\r            \r"}, "loss 1:3"},
      {{"epoch=2 train loss=0.9 acc=1 | val: loss=0.1 acc=2"},
       "train_acc 2:1; train_loss 2:0.9; val_acc 2:2; val_loss 2:0.1"},
      {{"loss=NaN best=-inf"}, "best 1:-inf; loss 1:nan"},
      {{"python a.py --lr=0.1 version=1.2.3 took=10s id=0x1f a==2 3=4 mode=info"}, ""},
  }));
  CHECK(metrics_in(lines) == expected);
}

TEST_CASE("a hypertune report counts once, and comes before printed text") {
  const std::string first =
      R"({"checkpoint_path": "", "global_step": "5", "loss": "1e-05", "timestamp": 10.5, "trial": "3"})";
  const auto second = replace_all(replace_all(first, "10.5", "11.5"), "\"5\"", "\"6\"");
  CHECK(metrics_in({"loss=9", first, first, "half\x1dtrain-metrics: hypertune " + second, "loss=8"}) ==
        "loss 5:1e-05 6:1e-05");
  CHECK(find_metrics_record(first) == 0);
  CHECK_FALSE(find_metrics_record(R"({"global_step": "5"})"));
}

TEST_CASE("an event file's scalars are read in each of their forms") {
  const auto [fields, expected] = GENERATE(table<std::string, std::string>({
      {"150000c03f", "a 7:1.5"},                    // simple_value
      {"4208080122040000c03f", "a 7:1.5"},          // a float's tensor_content
      {"420c08023208000000000000f83f", "a 7:1.5"},  // double_val
      {"4205080952012a", "a 7:42"},                 // int64_val
      {"420c080122080000c03f0000c03f", ""},         // two floats
      {"42ff", ""},                                 // damaged
  }));
  Metrics metrics;
  const auto record = event_record(fields);
  CHECK(read_event_records(record + record.substr(0, 15), {.source = MetricSource::event_file}, metrics) ==
        record.size());
  CHECK(summary_of(metrics) == expected);
}

TEST_CASE("an event file's tag means its value in evaluation") {
  Metrics metrics;
  for (const auto* folder : {"train", "validation"})
    metrics.add({.source = MetricSource::event_file, .folder = folder}, "epoch_loss", 1, 1, {});
  for (const auto* folder : {"", "eval_x"})
    metrics.add({.source = MetricSource::event_file, .folder = folder}, "auc", 1, 1, {});
  const auto [name, meant] = GENERATE(table<std::string, std::string>({{"epoch_loss", "validation/epoch_loss"},
                                                                       {"val_loss", "validation/epoch_loss"},
                                                                       {"loss", "train/epoch_loss"},
                                                                       {"train/epoch_loss", "train/epoch_loss"},
                                                                       {"auc", "eval_x/auc"},
                                                                       {"accuracy", ""}}));
  CHECK(join(metrics.meanings(name), " ") == meant);
}

TEST_CASE("of several folders with a tag, validation comes first, and a restart's folder before the one it follows") {
  const auto [folders, meant] = GENERATE(table<Strings, std::string>({
      {{"loss_train", "loss_val"}, "loss_val/loss"},
      {{"train/run1", "validation/run1"}, "validation/run1/loss"},
      {{"test", "validation"}, "validation/loss"},
      {{"test", "train"}, "test/loss"},
      {{"eval-1/train", "eval-1/test", "values"}, "eval-1/test/loss"},
      {{"version_9", "version_10"}, "version_10/loss"},
      {{"eval_a", "eval_b"}, "eval_a/loss eval_b/loss"},
  }));
  Metrics metrics;
  double seconds = 1;
  for (const auto& folder : folders)
    metrics.add({.source = MetricSource::event_file, .folder = folder}, "loss", 1, 1, time_from_epoch(seconds++));
  CHECK(join(metrics.meanings("loss"), " ") == meant);

  metrics.forget_events_before(Time(Seconds(2)));
  CHECK(metrics.names().size() == folders.size() - 1);
}

}  // namespace train
