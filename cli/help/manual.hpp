#pragma once

#include <string>

// Reference pages, made from the commands' and backends' own declarations.
namespace train::cli {

std::string man_page();
// The manual's docs/reference.md.
std::string markdown_reference();

}  // namespace train::cli
