// Lets tests/bench/search.py use the sampler without starting a job for each trial.
//
// The first line of the input is a job file's `search`, as JSON. This then prints a point, reads its objective from the
// next line, and so on. With each point it prints the seconds that choosing it took.

#include <chrono>
#include <iostream>

#include "core/base/number.hpp"
#include "core/document/json.hpp"
#include "core/search/sampler.hpp"
#include "core/spec/search_file.hpp"

int main() try {
  using namespace train;
  std::string line;
  std::getline(std::cin, line);
  const auto document = parse_json(line).value_or(Value());
  const auto search = read_search(Field(document, "stdin"));
  const Sampler sampler(search, static_cast<std::uint64_t>(search.seed.value_or(0)));

  std::vector<Observation> observations;
  for (int left = search.trials; left > 0; --left) {
    const auto start = std::chrono::steady_clock::now();
    const auto point = sampler.suggest(observations, left);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    if (!point) break;

    std::cout << to_json(Map{{"point", *point}, {"seconds", Value::decimal(took.count())}}) << '\n' << std::flush;
    std::getline(std::cin, line);
    observations.push_back({.point = *point, .objective = parse_number(line)});
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
