#include "cli/program.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace train::cli {
namespace {

std::vector<Route> routes() {
  std::vector<Route> all;
  for (const auto& command : commands()) all.push_back({split(command.name, " "), &command});
  const auto alias = [&](const std::string& words, std::string_view name, Dialect dialect) {
    all.push_back({split(words, " "), &*std::ranges::find(commands(), name, &Command::name), dialect});
  };
  const StringMap verbs{{"describe", "status"}, {"list", "list"}, {"stream-logs", "logs"}, {"cancel", "cancel"}};
  for (const std::string group : {"ai-platform", "ml-engine"}) {
    alias(group + " jobs submit training", "submit", Dialect::ai_platform);
    alias(group + " local train", "submit", Dialect::local_train);
    for (const auto& [verb, name] : verbs) alias(fmt::format("{} jobs {}", group, verb), name, Dialect::ai_platform);
  }
  alias("ai custom-jobs create", "submit", Dialect::vertex);
  for (const auto& [verb, name] : verbs) alias("ai custom-jobs " + verb, name, Dialect::vertex);
  return all;
}

}  // namespace

std::pair<std::optional<Route>, Strings> take_route(Strings& words) {
  if (!words.empty() && (words[0] == "alpha" || words[0] == "beta")) words.erase(words.begin());
  auto candidates = routes();
  for (std::size_t depth = 0;; ++depth) {
    Strings next;
    for (const auto& route : candidates) {
      if (route.words.size() == depth) {
        words.erase(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(depth));
        return {route, {}};
      }
      if (!contains(next, route.words[depth])) next.push_back(route.words[depth]);
    }
    if (depth == words.size()) return {std::nullopt, next};
    if (!contains(next, words[depth]))
      throw usage_error(fmt::format("unknown command '{}'", words[depth]), suggest(words[depth], next));
    std::erase_if(candidates, [&](const Route& route) { return route.words[depth] != words[depth]; });
  }
}

}  // namespace train::cli
