#include "cli/flags/flag_table.hpp"

#include <fmt/format.h>

#include "cli/flags/common_flags.hpp"
#include "cli/flags/typos.hpp"

namespace train::cli {

void FlagTable::add(const FlagList& flags) {
  for (const auto* flag : flags) {
    const bool is_new = by_name_.try_emplace(flag->name, flag).second;
    if (is_new) all_.push_back(flag);
  }
}

FlagTable::Match FlagTable::find(std::string_view name) const {
  const auto exact = by_name_.find(name);
  if (exact != by_name_.end()) return {.flag = exact->second};

  constexpr std::string_view kNegation = "no-";
  if (!name.starts_with(kNegation)) return {};
  const auto positive = by_name_.find(name.substr(kNegation.size()));
  if (positive == by_name_.end() || positive->second->shape != Setting::Shape::toggle) return {};
  return {.flag = positive->second, .negated = true};
}

const Flag& FlagTable::named(std::string_view name) const {
  const auto* flag = find(name).flag;
  if (!flag) throw Error(ErrorKind::bug, "there is no flag --" + std::string(name));
  return *flag;
}

const Flag* FlagTable::find_short(char letter) const {
  for (const auto* flag : all_) {
    if (flag->short_name == letter) return flag;
  }
  return nullptr;
}

Error unknown_flag(const std::string& name, const FlagList& candidates, const std::string& advice) {
  // A flag that every backend has is the better guess: --num-nodes is nearer to one backend's --min-nodes, but means
  // --nodes.
  auto general = candidates;
  std::erase_if(general, [](const Flag* flag) { return flag->group == kBackendGroup; });
  auto closest = closest_flag(name, general);
  if (!closest) closest = closest_flag(name, candidates);

  const auto hint = closest ? fmt::format("did you mean --{}? Otherwise, {}", *closest, advice) : advice;
  return usage_error("unknown flag --" + name, hint);
}

}  // namespace train::cli
