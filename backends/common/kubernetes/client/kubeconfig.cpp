#include "backends/common/kubernetes/client/kubeconfig.hpp"

#include <fmt/format.h>

#include <map>

#include "core/base/digest.hpp"
#include "core/document/document.hpp"
#include "core/document/fields.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"

namespace train::k8s {
namespace {

constexpr const char* kPodCredentials = "/var/run/secrets/kubernetes.io/serviceaccount";

struct Entry {
  Value value;
  std::string place;
};
using Entries = std::map<std::string, Entry>;

struct Merged {
  Entries clusters;
  Entries users;
  Entries contexts;
  std::string current_context;
};

Strings config_paths(const ClusterChoice& choice) {
  if (!choice.kubeconfig.empty()) return {choice.kubeconfig};
  auto paths = split(environment_or("KUBECONFIG", home_folder() + "/.kube/config"), ":");
  std::erase_if(paths, [](const std::string& path) { return path.empty() || !path_exists(path); });
  return paths;
}

void resolve_paths(Value& entry, const std::string& folder) {
  for (const char* key : {"certificate-authority", "client-certificate", "client-key", "tokenFile"}) {
    if (!entry[key].empty()) entry.set(key, join_path(folder, entry[key].text()));
  }
  if (const auto command = entry["exec"]["command"].text(); contains(command, "/")) {
    entry.slot("exec").set("command", join_path(folder, command));
  }
}

// The first file to define a name wins the whole entry.
void merge_file(Merged& merged, const std::string& path) {
  const auto file = read_document(path);
  if (!file.is_null() && !file.is_map()) throw Field(file, path).error("this is not a kubeconfig");
  const auto add = [&](Entries& entries, const std::string& key) {
    for (const auto& item : file[key + "s"].items()) {
      Entry entry{item[key], Field(item, path, key + " " + item["name"].text()).location()};
      resolve_paths(entry.value, parent_path(absolute_path(path)));
      entries.emplace(item["name"].text(), std::move(entry));
    }
  };
  add(merged.clusters, "cluster");
  add(merged.users, "user");
  add(merged.contexts, "context");
  if (merged.current_context.empty()) merged.current_context = file["current-context"].text();
}

const Entry& find_entry(const Entries& entries, const std::string& name, std::string_view what) {
  if (const auto found = entries.find(name); found != entries.end()) return found->second;
  Strings names;
  for (const auto& [known, entry] : entries) names.push_back(known);
  throw usage_error(fmt::format("the kubeconfig has no {} '{}'", what, name), suggest(name, names));
}

std::string read_pem(const Entry& entry, const std::string& key) {
  const auto& path = entry.value[key].text();
  const auto& data = entry.value[key + "-data"].text();
  if (!path.empty() && !data.empty())
    throw usage_error(fmt::format("{0} and {0}-data are both set", key), "keep one").at(entry.place);
  if (!path.empty()) return read_file(path, ErrorKind::usage);
  if (auto pem = from_base64(data)) return std::move(*pem);
  throw usage_error(key + "-data is not base64").at(entry.place);
}

void check_user(const Entry& entry, const Connection& connection) {
  const auto& user = entry.value;
  const auto refuse = [&](const std::string& message, const std::string& hint = {}) {
    throw usage_error(message, hint).at(entry.place);
  };
  if (connection.certificate.empty() != connection.key.empty())
    refuse("a client certificate and its key must be given together");
  if (!user["token"].empty() && !user["username"].empty()) refuse("a token and a user name are both set", "keep one");
  if (!user.has("auth-provider")) return;
  if (user.has("exec")) refuse("exec and auth-provider are both set", "keep exec");
  const auto& provider = user["auth-provider"]["name"].text();
  if (provider == "azure")
    refuse("Kubernetes has removed the azure auth-provider", "run `kubelogin convert-kubeconfig`");
  if (provider != "oidc") {
    refuse(fmt::format("Kubernetes has removed the {} auth-provider", provider),
           "use an exec plugin; for GKE, install gke-gcloud-auth-plugin and get the cluster's credentials again");
  }
}

Access from_context(const Merged& merged, const std::string& name) {
  const auto& context = find_entry(merged.contexts, name, "context").value;
  const auto& cluster = find_entry(merged.clusters, context["cluster"].text(), "cluster");
  const auto user = context["user"].empty() ? Entry() : find_entry(merged.users, context["user"].text(), "user");
  Access access{.context = name,
                .server = trim_trailing(cluster.value["server"].text(), '/'),
                .name_space = context["namespace"].text(),
                .connection = {.ca = read_pem(cluster, "certificate-authority"),
                               .certificate = read_pem(user, "client-certificate"),
                               .key = read_pem(user, "client-key"),
                               .server_name = cluster.value["tls-server-name"].text(),
                               .insecure = cluster.value["insecure-skip-tls-verify"].is_true(),
                               // Go has a SOCKS proxy look the name up.
                               .proxy = replace_all(cluster.value["proxy-url"].text(), "socks5://", "socks5h://")},
                .cluster = cluster.value,
                .user = user.value};
  if (access.server.empty()) throw usage_error("the cluster has no server").at(cluster.place);
  if (!contains(access.server, "://")) access.server = "https://" + access.server;
  if (access.connection.insecure && !access.connection.ca.empty()) {
    throw usage_error("a certificate authority and insecure-skip-tls-verify are both set", "keep one")
        .at(cluster.place);
  }
  check_user(user, access.connection);
  return access;
}

Access from_pod() {
  const std::string folder = kPodCredentials;
  const Url url{"https", environment_or("KUBERNETES_SERVICE_HOST"), environment_or("KUBERNETES_SERVICE_PORT", "443")};
  auto name_space = environment_or("POD_NAMESPACE");
  if (name_space.empty() && path_exists(folder + "/namespace")) name_space = trim(read_file(folder + "/namespace"));
  return {.context = "in-cluster",
          .server = url.origin(),
          .name_space = name_space,
          .connection = {.ca = read_file(folder + "/ca.crt", ErrorKind::usage)},
          .user = Map{{"tokenFile", folder + "/token"}}};
}

}  // namespace

Access load_access(const ClusterChoice& choice) {
  Merged merged;
  const auto paths = config_paths(choice);
  for (const auto& path : paths) merge_file(merged, path);
  const auto context = choice.context.empty() ? merged.current_context : choice.context;
  const bool in_pod =
      !environment_or("KUBERNETES_SERVICE_HOST").empty() && path_exists(std::string(kPodCredentials) + "/token");
  if (context.empty() && !in_pod) {
    if (paths.empty())
      throw usage_error("no kubeconfig was found", "give --kubeconfig, set KUBECONFIG, or create ~/.kube/config");
    throw usage_error("no current context is set in " + join(paths, " or "), "give --context NAME");
  }
  auto access = context.empty() ? from_pod() : from_context(merged, context);
  if (!choice.name_space.empty()) access.name_space = choice.name_space;
  if (access.name_space.empty()) access.name_space = "default";
  return access;
}

}  // namespace train::k8s
