#include "core/code/largest_items.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace train {

void note_largest_items(const CodeFiles& files, Notices& notices) {
  constexpr std::uint64_t kLargeCode = 50 * kMiB;
  constexpr std::size_t kNamedItems = 3;

  std::uint64_t total = 0;
  std::map<std::string, std::uint64_t> size_by_item;
  for (const auto& [name, file] : files) {
    total += file.size;
    size_by_item[name.substr(0, name.find('/'))] += file.size;
  }
  if (total <= kLargeCode) return;

  using Item = std::pair<std::string, std::uint64_t>;
  std::vector<Item> items(size_by_item.begin(), size_by_item.end());
  std::ranges::stable_sort(items, std::greater(), &Item::second);
  items.resize(std::min(items.size(), kNamedItems));

  Strings largest;
  for (const auto& [name, size] : items) largest.push_back(fmt::format("{} ({})", name, format_size(size)));
  notices.note(fmt::format("the code is {}; its largest items are {}; .trainignore leaves data out", format_size(total),
                           join(largest, ", ")));
}

}  // namespace train
