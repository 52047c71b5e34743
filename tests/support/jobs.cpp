#include "tests/support/jobs.hpp"

#include "sim/input/formats/yaml.hpp"

namespace tilesim {

Job job_of(const std::string& yaml, const Strings& overrides) {
  std::vector<Override> changes;
  changes.reserve(overrides.size());
  for (const std::string& assignment : overrides) {
    changes.push_back(Override::parse(assignment));
  }
  return read_job(parse_yaml(yaml, Origin::of("job.yaml", 1)), std::nullopt, changes);
}

Result checked_run(const std::string& yaml, const Strings& overrides) {
  CAPTURE(yaml, overrides);
  Result result = run_job(job_of(yaml, overrides), {.values = true, .check = true});
  REQUIRE(result.simulation->memory.fits);
  CAPTURE(result.largest_error());
  REQUIRE(result.check_passed());
  return result;
}

Simulation timed_run(const std::string& yaml, const Strings& overrides) {
  return *run_job(job_of(yaml, overrides)).simulation;
}

Numbers numbers_of(const Array& array) {
  Numbers numbers;
  for (Count i = 0; i < array.size(); ++i) {
    numbers.push_back(array.get(i));
  }
  return numbers;
}

Array array_of(const TensorType& type, const Numbers& values) {
  Array array(type);
  for (Count i = 0; i < array.size(); ++i) {
    array.set(i, values.empty() ? static_cast<double>(i) : values.at(i));
  }
  return array;
}

}  // namespace tilesim
