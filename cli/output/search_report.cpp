#include "cli/output/search_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "cli/output/svg_chart.hpp"
#include "core/base/number.hpp"

namespace train::cli {
namespace {

constexpr std::string_view kReportStyle = R"(
:root { color-scheme: light dark; --ink: #1f2328; --faint: #d8dee4; --trial: #0969da; --best: #d1580b; --bad: #cf222e }
@media (prefers-color-scheme: dark) { :root { --ink: #e6edf3; --faint: #3d444d; --trial: #58a6ff; --best: #ffa657; --bad: #ff7b72 } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); max-width: 1500px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
section { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)); gap: 1.5em }
figure { margin: 0 } figcaption { font-weight: 600 }
text { font-size: 12px; fill: var(--ink); text-anchor: middle } text.value { text-anchor: end }
text.failed { fill: var(--bad); font-size: 15px } .key-failed { color: var(--bad) }
path, polyline { fill: none } .grid { stroke: var(--faint) } .frame { stroke: var(--ink) }
circle.trial { fill: var(--trial); opacity: .55 } .key-trial { color: var(--trial) }
circle.stopped { fill: transparent; stroke: var(--trial) }
circle.best { fill: var(--best); stroke: var(--ink) } .key-best { color: var(--best) }
polyline.trial, polyline.stopped { stroke: var(--trial); opacity: .4 } polyline.stopped { stroke-dasharray: 3 2 }
polyline.best { stroke: var(--best); stroke-width: 2.5 } polyline:hover { opacity: 1; stroke-width: 3 }
div { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { text-align: left; padding: .2em 1.2em .2em 0; border-bottom: 1px solid var(--faint) } tr.best { color: var(--best); font-weight: 600 }
)";

class ReportWriter {
 public:
  explicit ReportWriter(const SearchStatus& search) : search_(search), best_(search.best()) {
    // Worst first, so that better trials are drawn on top.
    worst_first_ = search.ranking();
    std::ranges::reverse(worst_first_);
    for (const auto* parameter : all_parameters(search.spec.parameters)) {
      if (std::ranges::count(parameters_, parameter->name, &Parameter::name) == 0) parameters_.push_back(parameter);
    }
  }

  [[nodiscard]] std::string summary() const {
    if (!best_ || !best_->result) return "";
    return fmt::format("<p><b class=\"key-best\">Best: trial {}</b>, with {} {}, at <code>{}</code></p>\n", best_->id,
                       html_text(search_.spec.metric), format_rounded(best_->result->value),
                       html_text(search_.describe_parameters(*best_)));
  }

  [[nodiscard]] std::string charts() const {
    if (!best_) return "";
    std::string by_parameter;
    for (const auto* parameter : parameters_) by_parameter += parameter_chart(*parameter);
    return fmt::format(
        "<p><span class=\"key-best\">●</span> best &emsp;<span class=\"key-trial\">●</span> finished &emsp;<span "
        "class=\"key-trial\">○</span> stopped early &emsp;<span class=\"key-failed\">×</span> failed</p>\n"
        "<section>{}{}</section>\n<h2>Parameters</h2>\n<section>{}</section>\n",
        progress_chart(), curves_chart(), by_parameter);
  }

  [[nodiscard]] std::string table() const {
    const bool has_metric = !search_.spec.metric.empty();
    Strings headings{"Trial", "State"};
    if (has_metric) append(headings, {search_.spec.metric, "Step"});
    for (const auto* parameter : parameters_) headings.push_back(parameter->name);
    headings.emplace_back("Note");

    auto rows = "<tr>" + cells("th", headings);
    for (const auto* trial : search_.ranking()) {
      const auto& result = trial->result;
      Strings texts{std::to_string(trial->id), name_of(trial->state)};
      if (has_metric)
        append(texts, {result ? format_rounded(result->value) : "", result ? std::to_string(result->step) : ""});
      for (const auto* parameter : parameters_) texts.push_back(lookup(trial->parameters, parameter->name));
      texts.push_back(trial->note());
      rows += (trial == best_ ? "<tr class=\"best\">" : "<tr>") + cells("td", texts);
    }
    return "<h2>Trials</h2>\n<div><table>\n" + rows + "</table></div>\n";
  }

 private:
  using Place = std::function<std::optional<double>(const Trial&)>;

  static std::string cells(std::string_view tag, const Strings& texts) {
    std::string html;
    for (const auto& text : texts) html += fmt::format("<{0}>{1}</{0}>", tag, html_text(text));
    return html + "</tr>\n";
  }

  [[nodiscard]] std::string_view style_of(const Trial& trial) const {
    if (&trial == best_) return "best";
    return trial.stopped_early ? "stopped" : "trial";
  }

  [[nodiscard]] std::string tip_of(const Trial& trial) const {
    return fmt::format("trial {}: {} ({})", trial.id, trial.result ? format_rounded(trial.result->value) : trial.reason,
                       search_.describe_parameters(trial));
  }

  [[nodiscard]] Axis objective_axis() const {
    std::vector<double> objectives;
    for (const auto& trial : search_.trials) {
      if (trial.result) objectives.push_back(trial.result->value);
    }
    return Axis::fitting(objectives);
  }

  [[nodiscard]] std::vector<double> places_of_all(const Place& place_of) const {
    std::vector<double> places;
    for (const auto& trial : search_.trials) places.push_back(place_of(trial).value_or(NAN));
    return places;
  }

  void add_trials(SvgChart& chart, const Place& place_of) const {
    constexpr std::size_t kCrowd = 100;
    const double radius = search_.trials.size() > kCrowd ? 2.5 : 4;
    for (const auto* trial : worst_first_) {
      const auto x = place_of(*trial);
      if (x && trial->result)
        chart.add_dot(*x, trial->result->value, trial == best_ ? 6 : radius, style_of(*trial), tip_of(*trial));
      if (x && trial->state == State::failed) chart.add_cross(*x, tip_of(*trial));
    }
  }

  [[nodiscard]] std::string progress_chart() const {
    const Place number = [](const Trial& trial) { return trial.id; };
    SvgChart chart(Axis(places_of_all(number), /*wants_log=*/false), objective_axis());
    std::vector<std::pair<double, double>> stairs;
    for (const auto& trial : search_.trials) {
      if (!stairs.empty()) stairs.emplace_back(trial.id, stairs.back().second);
      const bool is_new_best =
          trial.result && (stairs.empty() || search_.spec.is_better(trial.result->value, stairs.back().second));
      if (is_new_best) stairs.emplace_back(trial.id, trial.result.value_or(Report()).value);
    }
    chart.add_line(stairs, "best", "best so far");
    add_trials(chart, number);
    return chart.figure("Best so far", "trial", search_.spec.metric);
  }

  [[nodiscard]] std::string parameter_chart(const Parameter& parameter) const {
    const auto& name = parameter.name;
    const bool has_names = parameter.type == Parameter::Type::categorical;
    auto names = parameter.values;
    for (const auto& trial : search_.trials) {
      if (trial.parameters.contains(name) && !contains(names, trial.parameters.at(name)))
        names.push_back(trial.parameters.at(name));
    }
    const Place value = [&](const Trial& trial) -> std::optional<double> {
      if (!trial.parameters.contains(name)) return std::nullopt;
      const auto& text = trial.parameters.at(name);
      if (!has_names) return to_number(text);
      // Trials of one category stand a little apart, by their number.
      const double offset = std::fmod(trial.id * std::numbers::phi, 1) * 0.4 - 0.2;
      return static_cast<double>(std::ranges::find(names, text) - names.begin()) + offset;
    };

    auto shown = places_of_all(value);
    if (parameter.is_range()) shown.insert(shown.end(), {parameter.min, parameter.max});
    const bool is_unscaled_list = !parameter.is_range() && parameter.scale == Parameter::Scale::none;
    auto axis = is_unscaled_list ? Axis::fitting(shown) : Axis(shown, parameter.scale == Parameter::Scale::log);
    SvgChart chart(has_names ? Axis::of_names(names) : std::move(axis), objective_axis());
    add_trials(chart, value);
    return chart.figure(name, name, search_.spec.metric);
  }

  // Of many trials only the best are drawn, since the rest would hide them.
  [[nodiscard]] std::string curves_chart() const {
    constexpr std::size_t kMostCurves = 50;
    auto drawn = search_.ranking();
    std::erase_if(drawn, [](const Trial* trial) { return trial->curve.size() < 2; });
    if (drawn.empty()) return "";
    const auto title = drawn.size() > kMostCurves ? fmt::format("Curves of the best {} trials", kMostCurves) : "Curves";
    drawn.resize(std::min(drawn.size(), kMostCurves));
    std::ranges::reverse(drawn);

    std::vector<double> steps;
    std::vector<double> values;
    for (const auto* trial : drawn) {
      for (const auto& report : trial->curve) {
        steps.push_back(static_cast<double>(report.step));
        values.push_back(report.value);
      }
    }
    SvgChart chart(Axis(steps, /*wants_log=*/false), Axis::fitting(values));
    for (const auto* trial : drawn) {
      std::vector<std::pair<double, double>> points;
      for (const auto& report : trial->curve) {
        if (std::isfinite(report.value)) points.emplace_back(report.step, report.value);
      }
      chart.add_line(points, style_of(*trial), tip_of(*trial));
    }
    return chart.figure(title, "step", search_.spec.metric);
  }

  const SearchStatus& search_;
  const Trial* best_;
  std::vector<const Trial*> worst_first_;
  // One of each name.
  std::vector<const Parameter*> parameters_;
};

}  // namespace

std::string search_report(const JobStatus& job, const SearchStatus& search) {
  const ReportWriter writer(search);
  const auto& spec = search.spec;
  const auto goal = spec.metric.empty()
                        ? "A sweep"
                        : fmt::format("A search for the {} {}", spec.minimizes ? "lowest" : "highest", spec.metric);
  return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{0}</title><style>{1}</style></head><body>
<h1>{0}</h1>
<p>{2}. {3}: {4}.</p>
{5}{6}{7}</body></html>
)",
                     html_text(job.name), kReportStyle, html_text(goal), name_of(job.state), search.progress(),
                     writer.summary(), writer.charts(), writer.table());
}

}  // namespace train::cli
