#pragma once

#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

namespace train {

// Adds `item` to `list`, in place of an earlier one with the same path.
template <typename Item>
void put_by_path(std::vector<Item>& list, Item item) {
  std::erase_if(list, [&](const Item& old) { return old.path == item.path; });
  list.push_back(std::move(item));
}

// Of the items that share a path, keeps the last. It gives the same list as put_by_path for each, in one pass.
template <typename Item>
void keep_last_by_path(std::vector<Item>& list) {
  std::unordered_set<std::string> later_paths;
  std::vector<Item> kept;
  for (auto item = list.rbegin(); item != list.rend(); ++item) {
    const bool is_last = later_paths.insert(item->path).second;
    if (is_last) kept.push_back(std::move(*item));
  }
  std::ranges::reverse(kept);
  list = std::move(kept);
}

}  // namespace train
