#include "core/steering/trial_plans.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/backend/record.hpp"
#include "core/steering/rules.hpp"
#include "core/submit/stage.hpp"

namespace train {
namespace {

// Whoever steers must get to read a trial's result before its job is deleted.
constexpr Seconds kShortestTrialTtl{15};

// The format is cut into words first, so that a value with spaces stays one.
Strings parameter_arguments(const SearchSpec& search, const StringMap& values) {
  auto format = split(search.parameter_format.empty() ? kUsualParameterFormat : search.parameter_format, " ");
  std::erase(format, "");

  Strings arguments;
  std::set<std::string> done;
  for (const auto* parameter : all_parameters(search.parameters)) {
    const auto& name = parameter->name;
    if (!values.contains(name) || !done.insert(name).second) continue;
    for (const auto& word : format) {
      auto pieces = split(word, "{value}");
      for (auto& piece : pieces) piece = replace_all(piece, "{name}", name);
      arguments.push_back(join(pieces, values.at(name)));
    }
  }
  return arguments;
}

std::string folder_of_trial(const std::string& job_dir, int id) {
  const auto [address, query] = cut_query(job_dir);
  return fmt::format("{}/{}{}{}", trim_trailing(address, '/'), id, query.empty() ? "" : "?", query);
}

// The job that one trial of `search_job` runs: what a trial saw on AI Platform.
JobSpec trial_spec(const JobSpec& search_job, int id, const StringMap& parameters) {
  auto spec = search_job;
  const auto search = std::exchange(spec.search, std::nullopt).value_or(SearchSpec());
  spec.name = trial_job_name(spec.name, id);
  if (!spec.job_dir.empty()) spec.job_dir = folder_of_trial(spec.job_dir, id);
  if (spec.ttl) spec.ttl = std::max(*spec.ttl, kShortestTrialTtl);

  const auto arguments = parameter_arguments(search, parameters);
  append(spec.args, arguments);
  for (auto& [kind, role] : spec.roles) {
    auto& own_arguments = role.args;
    if (own_arguments && !is_reduction_server(search_job, kind)) append(*own_arguments, arguments);
  }

  spec.env[kTrialIdVariable] = std::to_string(id);
  if (search.metric.empty()) return spec;
  spec.env[kMetricTagVariable] = search.metric;
  // For a replica with no launcher or no Python. Otherwise the launcher gives it a file.
  spec.env.emplace(kMetricFileVariable, "/dev/stdout");
  return spec;
}

}  // namespace

Uri home_of_search(const Job& search_job, const BackendInfo& backend) {
  for (const auto& location : {search_job.staging, search_job.results}) {
    if (location && location->kind != Uri::Kind::local && location->kind != Uri::Kind::nfs) return *location;
  }
  throw usage_error(fmt::format("on backend {}, a search keeps its results in storage", backend.name),
                    "give --job-dir or --staging-bucket in a bucket, container or share");
}

TrialPlanner::TrialPlanner(Job search_job, PrepareOptions options)
    : search_job_(std::move(search_job)), options_(std::move(options)) {
  options_.secret_values = search_job_.secret_values;
  if (options_.provenance) options_.provenance->git = recorded_git(search_job_.record);
}

PlannedJob TrialPlanner::plan(Session& session, const std::string& digest, int id, const StringMap& parameters) const {
  const auto& search = search_job_.origin.spec;
  auto spec = trial_spec(search, id, parameters);
  if (spec.staging.empty() && search_job_.staging) spec.staging = search.job_dir;

  auto options = options_;
  options.reuse_code_of = &search_job_;
  // They are those of the search, which have been reported.
  Notices repeated;
  auto job = prepare_job(std::move(spec), session.info(), search_job_.origin.identifying_settings, options, repeated);
  job.search_name = search.name;
  Value trial = Map{{"search", digest}, {"parameters", parameters}};
  if (!session.info().keeps_search_notes) trial.set("home", home_of_search(search_job_, session.info()).text());
  job.record.set("trial", std::move(trial));

  auto plan = session.backend().render(job);
  return {.job = std::move(job), .plan = std::move(plan)};
}

void TrialPlanner::stage_once(Plan& plan, Context& context) {
  std::erase_if(plan.uploads, [&](const Plan::Upload& upload) { return uploaded_.contains(upload.uri.text()); });
  stage(plan, context);
  for (const auto& upload : plan.uploads) uploaded_.insert(upload.uri.text());
}

PlannedJob plan_first_trial(Session& session, const TrialPlanner& planner, Notices& notices) {
  const auto& job = planner.search_job();
  const auto search =
      with_defaults(job.spec.search.value_or(SearchSpec()), job.spec.name, {}, session.info().data.sees_this_machine());
  const auto point = Sampler(search, static_cast<std::uint64_t>(search.seed.value_or(0))).suggest({}, search.trials);
  notices.note(fmt::format("this is the first of {}; train starts them, {} at a time",
                           count_of(static_cast<std::size_t>(search.trials), "trial"), search.parallel));
  return planner.plan(session, job.identity.digest, 1, point.value_or(StringMap()));
}

}  // namespace train
