// Feeds one input to the parser that its first byte chooses. An Error is a good answer; anything else is a find.

#include <array>
#include <cstdlib>

#include "backends/registry.hpp"
#include "cli/commands/common/native_config.hpp"
#include "cli/gcloud/config.hpp"
#include "cli/job/env_file.hpp"
#include "cli/job/job_file.hpp"
#include "cli/job/job_flags.hpp"
#include "cli/output/filter.hpp"
#include "cli/output/format.hpp"
#include "cli/output/text_chart.hpp"
#include "cli/parser.hpp"
#include "core/base/encoding.hpp"
#include "core/base/redaction.hpp"
#include "core/base/time.hpp"
#include "core/base/unicode.hpp"
#include "core/code/ignore_rules.hpp"
#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "core/document/xml.hpp"
#include "core/document/yaml.hpp"
#include "core/metrics/event_file.hpp"
#include "core/metrics/log_reports.hpp"
#include "core/spec/spec_check.hpp"
#include "core/spec/spec_file.hpp"
#include "core/storage/path_map.hpp"

namespace train::cli {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

struct Builders {
  JobSpecBuilder job;
  GcloudBuilder gcloud{.job = job, .dialect = native_dialect()};
};

// A job that passes the checks must survive the way through a job file.
void finish_job(Builders& builders) {
  auto& [job, gcloud] = builders;
  job.spec.name = "job";
  if (gcloud.kms != KmsKey()) gcloud.kms.project = "project";  // otherwise gcloud's configuration would be read
  job.roles.finish();
  gcloud.resolve_runtime({}, job.notices);
  job.apply_replacements({}, job.notices);
  gcloud.finish({});
  job.finish();

  const auto& spec = job.spec;
  check_spec(spec);
  const auto file = write_spec(spec);
  JobSpec again;
  try {
    read_spec(Field(parse_document(to_yaml(file), "written"), "written"), again);
  } catch (const Error&) {
    require(false);
  }
  require(to_json(write_spec(again)) == to_json(file));
}

void command_line(const std::string& text) {
  // These flags would read this machine's files.
  for (const auto* flag : {"flags-file", "env-file", "overlay", "local-package-path"}) {
    if (contains(text, flag)) return;
  }
  const auto flags = parse_command_line(split(text, "\n")).flags;
  Builders builders;
  apply_gcloud_flags(flags, builders.gcloud);
  apply_flags(job_flags(), flags, builders.job, builders.job.notices);
  finish_job(builders);
}

template <void (*Read)(const Field&, GcloudBuilder&)>
void config(const std::string& text) {
  const auto document = parse_document(decode_text(text), "fuzz");
  Builders builders;
  Read(Field(document, "fuzz"), builders.gcloud);
  finish_job(builders);
}

void job_file(const Field& file, GcloudBuilder& builder) { apply_job_file(file, builder.job); }

// The first line names the destination, or is empty for a job file.
void native_file(const std::string& text) {
  const auto [backend, file] = cut(decode_text(text), "\n");
  // These would read this machine's files.
  if (contains(file, "file:")) return;
  const NativeRequest request{.destination = backend.empty() ? nullptr : &find_backend(backend).info()};
  const auto job = read_native_file("fuzz", file, request);
  if (!job) return;
  Builders builders;
  apply_native_job(*job, "fuzz", builders.job);
  finish_job(builders);
}

void uri(const std::string& text) {
  const auto parsed = parse_uri(text);
  if (parsed.kind != Uri::Kind::local) require(parse_uri(parsed.text()).text() == parsed.text());
}

void path_map(const std::string& text) {
  const auto lines = split(text + "\n\n", "\n");
  JobSpec spec{.args = lines, .job_dir = lines[2], .path_map = {{lines[0], lines[1]}}};
  const DataAccess access{.mountable = {Uri::Kind::pvc, Uri::Kind::azure_blob, Uri::Kind::nfs},
                          .fixed_path = [](const Mount&) { return "/m"; }};
  Notices notices;
  PathMapper mapper(spec, access, "fuzz", notices);
  mapper.map_job();
  mapper.rewrite(redact(text));
}

void ignore_rules(const std::string& text) {
  IgnoreRules rules;
  rules.add("/p", text);
  (void)rules.is_ignored("/p/a/b/a/b/a/b/a/b/a/b/aaaaaaaaaaaaaaaaaaaaaaaa.py", false);
}

void quantity(const std::string& text) {
  require(parse_bytes(format_quantity(parse_bytes(text))) == parse_bytes(text));
}
void cpus(const std::string& text) {
  require(parse_millicpus(format_millicpus(parse_millicpus(text))) == parse_millicpus(text));
}
void duration(const std::string& text) {
  require(parse_duration(format_duration(parse_duration(text))) == parse_duration(text));
}

void output(const std::string& text) {
  const Strings fields{"name", "replicas"};
  const auto record = parse_document("{name: a, replicas: [{index: 0}]}", "fuzz");
  if (contains(text, "(")) (void)Format(text, fields).print(record, fields);
  // The C library's regular expressions are not ours to fuzz.
  if (!contains(text, "~")) parse_filter(text, fields)(record);
}

void small_formats(const std::string& text) {
  parse_time(text);
  parse_xml(text);
  const auto pruned = prune_json(text, {"a"});
  require(!parse_json(text) || contains(text, "/") || parse_json(pruned));
  parse_env_file(text, "fuzz");
}

void metrics(const std::string& text) {
  Metrics found;
  read_event_records(text, {.source = MetricSource::event_file}, found);
  for (const auto& line : split(text, "\n")) read_log_line(line, "chief-0", std::nullopt, found);
  for (const auto& name : found.names()) draw_curve(name, found.curve(name), 80);
}

}  // namespace
}  // namespace train::cli

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace train::cli;
  static constexpr std::array kParsers{command_line,
                                       config<apply_ai_platform_config>,
                                       config<apply_vertex_config>,
                                       config<job_file>,
                                       uri,
                                       path_map,
                                       ignore_rules,
                                       quantity,
                                       cpus,
                                       duration,
                                       output,
                                       small_formats,
                                       native_file,
                                       metrics};
  if (size == 0) return 0;
  try {
    kParsers.at(static_cast<std::uint8_t>(data[0] - 'a') % kParsers.size())(std::string(data + 1, data + size));
  } catch (const train::Error&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
