#include "backends/azure-ml/native_data.hpp"

#include <fmt/format.h>

#include "core/os/paths.hpp"
#include "core/spec/names.hpp"

namespace train::azure_ml {
namespace {

// By the YAML's names, the request's.
const StringMap kDataModes{{"ro_mount", "ReadOnlyMount"},
                           {"rw_mount", "ReadWriteMount"},
                           {"download", "Download"},
                           {"upload", "Upload"},
                           {"direct", "Direct"},
                           {"eval_mount", "EvalMount"},
                           {"eval_download", "EvalDownload"}};

// The quote that is open at the end of shell text, or 0.
char open_quote_after(std::string_view text) {
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\' && quote != '\'') {
      ++at;
    } else if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    }
  }
  return quote;
}

// Shell text that puts the variable's value, unsplit, after `text`.
std::string expansion_after(std::string_view text, const std::string& variable) {
  const char quote = open_quote_after(text);
  if (quote == '"') return fmt::format("${{{}}}", variable);
  return fmt::format(R"({0}"${1}"{0})", quote == '\'' ? "'" : "", variable);
}

// Calls `replace` with the text so far and with the inside of each ${{...}}.
template <typename Replace>
std::string replace_expressions(const Field& field, Replace replace) {
  const auto pieces = split(field.text(), "${{");
  auto result = pieces.front();
  for (std::size_t index = 1; index < pieces.size(); ++index) {
    const auto inside_and_rest = split_once(pieces[index], "}}");
    if (!inside_and_rest) throw field.error("a ${{ is not closed");
    result += replace(result, trim(inside_and_rest->first));
    result += inside_and_rest->second;
  }
  return result;
}

}  // namespace

struct DataReader::Data {
  Field field;
  bool is_input = false;
  std::string type;
  // Both may be empty.
  std::string path;
  std::string mode;

  [[nodiscard]] std::string section() const { return is_input ? "inputs" : "outputs"; }
  [[nodiscard]] std::string variable() const {
    return (is_input ? "AZURE_ML_INPUT_" : "AZURE_ML_OUTPUT_") + field.key();
  }
  [[nodiscard]] std::string mount_path() const { return fmt::format("/mnt/{}/{}", section(), field.key()); }
};

void DataReader::read(const Fields& job) {
  for (const auto& input : job.members("inputs")) read_input(input);
  for (const auto& output : job.members("outputs")) read_output(output);
}

DataReader::Data DataReader::read_data(const Field& field, bool is_input) {
  if (!is_variable_name(field.key())) throw field.error("this is no valid name", "use letters, digits and _");
  const auto fields =
      native_fields(field, {"type", "path", "mode", "description", "datastore", "name", "version", "path_on_compute"});
  Data data{.field = field, .is_input = is_input, .type = "uri_folder"};
  if (const auto type = fields["type"]) {
    data.type = type->choice({"uri_folder", "uri_file", "mltable", "mlflow_model", "custom_model", "triton_model"});
  }
  if (const auto mode = fields["mode"]) {
    Strings modes;
    for (const auto& [name, request_name] : kDataModes) modes.push_back(name);
    data.mode = mode->choice(modes);
  }
  if (is_input) data.path = fields.required("path").text();
  if (!is_input) fields.read("path", data.path);
  if (const auto place = fields["path_on_compute"])
    throw place->error("train chooses where data is", "use ${{...}} to name it");
  import_.ignore_unread(fields);

  meanings_[data.section() + "." + field.key()] = {.text = data.variable(), .is_variable = true};
  return data;
}

// Only the service can find such data, unless the user says where it is.
bool DataReader::is_in_workspace(const Data& data) const {
  return (data.path.empty() || data.path.starts_with("azureml:")) &&
         !find_map_rule(import_.given().path_map, data.path);
}

void DataReader::leave_to_service(const Data& data) {
  Value entry = Map{{data.is_input ? "jobInputType" : "jobOutputType", data.type}};
  entry.set_unless_empty("mode", lookup(kDataModes, data.mode));
  entry.set_unless_empty("uri", data.path);
  import_.keep_at_home(data.field, {"properties", data.section(), data.field.key()}, std::move(entry));
}

void DataReader::read_input(const Field& input) {
  if (!input.value().is_map()) {
    meanings_["inputs." + input.key()] = {.text = input.text()};
    import_.add_variable(input, "AZURE_ML_INPUT_" + input.key(), input.text(), import_.spec.env);
    return;
  }

  const auto data = read_data(input, /*is_input=*/true);
  const bool is_public_file = data.path.starts_with("http") && !find_map_rule(import_.given().path_map, data.path);
  if (import_.is_at_home() && (is_in_workspace(data) || is_public_file)) {
    leave_to_service(data);
  } else if (data.mode == "direct") {
    // The program is given the URI itself, which only a --map is to change.
    import_.spec.env[data.variable()] = data.path;
    if (!find_map_rule(import_.given().path_map, data.path)) import_.spec.path_map[data.path] = data.path;
  } else {
    attach_input(data);
  }
}

void DataReader::attach_input(const Data& data) {
  auto& variable = import_.spec.env[data.variable()];
  variable = data.mount_path();
  if (import_.is_supplied(data.mount_path())) return;

  const bool is_mapped = find_map_rule(import_.given().path_map, data.path);
  const bool is_beside_file = !is_mapped && !contains(data.path, ":");
  auto source =
      is_beside_file ? normal_path(Path(folder_) / data.path) : apply_map(import_.given().path_map, data.path);
  if (is_beside_file && !import_.runs_here()) {
    send_local_input(data, source);
    return;
  }

  // A file can be copied by itself, but only its folder can be mounted.
  const bool can_copy = is_remote(source) && import_.destination_has(Feature::copied_mounts);
  const bool is_copy = can_copy && (data.mode == "download" || data.type == "uri_file" || import_.runs_here());
  if (data.type == "uri_file" && !is_in_workspace(data) && contains(source, "/")) {
    const auto address = cut_query(source).first;
    variable += "/" + base_name(address);
    if (!is_copy || address.starts_with("pvc:") || address.starts_with("nfs:"))
      source = address.substr(0, address.rfind('/'));
  }
  const bool is_read_only = data.mode != "rw_mount" && !import_.runs_here();
  import_.attach(data.field,
                 {.source = source, .path = data.mount_path(), .read_only = is_read_only, .is_copy = is_copy});
}

// `az ml` would upload it. Only the code and single files travel with a job.
void DataReader::send_local_input(const Data& data, const std::string& path) {
  auto& code = import_.spec.code;
  auto sent_as = code.source.empty() ? std::nullopt : path_below(real_path(code.source), real_path(path));
  if (!sent_as && is_file(path)) {
    code.files.push_back({.path = path});
    sent_as = base_name(path);
  }
  if (sent_as) {
    import_.spec.env.erase(data.variable());
    prelude_.set(data.variable(), R"("$PWD"/)" + shell_quote(*sent_as));
  } else {
    import_.require(data.field, fmt::format("{} is no part of the code, and so is not sent", path),
                    fmt::format("upload it with `train cp`, and give --map {}", shell_quote(data.path + "=LOCATION")));
  }
}

void DataReader::read_output(const Field& output) {
  const auto data = read_data(output, /*is_input=*/false);
  const auto& job_dir = import_.given().job_dir;
  if (import_.is_at_home() && is_in_workspace(data) && (job_dir.empty() || !data.path.empty())) {
    leave_to_service(data);
    return;
  }

  // The job's name is not known yet, so what is mounted is the folder above the one that has it.
  std::string root = "${TRAIN_JOB_DIR:-$PWD/outputs}";
  auto below = "/" + output.key();
  if (data.path.empty()) {
    import_.use_as_job_dir(output, "");
    if (job_dir.empty()) import_.job.notices.warn(output.location() + ": without a --job-dir, this output is not kept");
  } else {
    const auto name_at =
        data.type == "uri_file" ? std::min(data.path.find("${{"), data.path.size()) : data.path.find("${{");
    const auto end =
        name_at == std::string::npos ? data.path.size() : std::min(data.path.rfind('/', name_at), data.path.size());
    if (!import_.is_supplied(data.mount_path())) {
      import_.attach(output, {.source = trim_trailing(data.path.substr(0, end), '/'), .path = data.mount_path()});
    }
    import_.spec.env[data.variable()] = data.mount_path();
    root = "$" + data.variable();
    below = data.path.substr(end);
  }

  if (below.empty()) return;
  const Value rest = below;
  prelude_.set(data.variable(), fmt::format(R"("{}"{})", root, fill_in_value(output.with_value(rest))));
  prelude_.add(fmt::format(R"(mkdir -p "${{{}{}}}" || exit)", data.variable(), data.type == "uri_file" ? "%/*" : ""));
}

const DataReader::Meaning& DataReader::meaning_of(const Field& field, const std::string& expression) const {
  const auto found = meanings_.find(expression);
  if (found != meanings_.end()) return found->second;
  Strings known;
  for (const auto& [name, meaning] : meanings_) known.push_back(name);
  throw field.error(fmt::format("the job does not define ${{{{{}}}}}", expression), suggest(expression, known));
}

std::string DataReader::fill_in_command(const Field& command) const {
  return replace_expressions(command, [&](const std::string& before, const std::string& expression) {
    const auto& meaning = meaning_of(command, expression);
    // The service too puts a literal into the command as it is.
    return meaning.is_variable ? expansion_after(before, meaning.text) : meaning.text;
  });
}

std::string DataReader::fill_in_value(const Field& value) const {
  const Value quoted = "'" + replace_all(value.text(), "'", R"('\'')") + "'";
  return replace_expressions(value.with_value(quoted), [&](const std::string& before, const std::string& expression) {
    const auto& meaning = meaning_of(value, expression);
    return meaning.is_variable ? expansion_after(before, meaning.text) : replace_all(meaning.text, "'", R"('\'')");
  });
}

}  // namespace train::azure_ml
