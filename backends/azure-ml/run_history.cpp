#include "backends/azure-ml/run_history.hpp"

#include <algorithm>

#include "core/http/url.hpp"

namespace train::azure_ml {
namespace {

bool is_azure_ml_url(const std::string& url) {
  static const Strings kDomains{".azureml.ms", ".azureml.us", ".azureml.cn", ".ml.azure.us", ".ml.azure.cn"};
  const auto host = parse_url(url).host;
  const auto is_host_in = [&](const std::string& domain) { return host.ends_with(domain); };
  return url.starts_with("https://") && std::ranges::any_of(kDomains, is_host_in);
}

}  // namespace

RunHistory::RunHistory(Context& context, azure::Client& arm, const std::string& workspace_path,
                       const std::string& discovery_url)
    : http_(context.http), login_(arm.login()) {
  const auto response = http_.send({.url = discovery_url});
  if (!response.ok()) throw reply_error(response, "cannot find the workspace's run history");

  // Resource Manager's token goes to this URL, so it must be Azure's or the one that the user has configured.
  const auto api_url = trim_trailing(response.json()["api"].text(), '/');
  if (!is_azure_ml_url(api_url)) require_same_origin(api_url, arm.endpoint());
  runs_url_ = api_url + "/history/v1.0" + workspace_path + "/runs/";
}

Value RunHistory::details(const std::string& native_id) {
  const auto response = http_.send({.url = runs_url_ + url_encode(native_id) + "/details"}, &login_);
  if (!response.ok() && response.status != 404) {
    throw reply_error(response, "cannot read the job's run history", azure::describe_error(response.json()["error"]));
  }
  return response.json();
}

}  // namespace train::azure_ml
