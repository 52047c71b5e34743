#include "models/compiler/planners/sparse/visits.hpp"

#include <map>

#include "models/compiler/planners/sparse/buckets.hpp"
#include "tests/models/compiler/planners/sparse/layers.hpp"
#include "tests/support/rig.hpp"

namespace tilesim::compiler::sparse {
namespace {

/// What decides a tile's work: the bucket and the cell if it finds that cell there, and otherwise
/// only how many subgroups it skips.
Counts findings_of(const kernels::BucketJob& job, kernels::BucketVisit visit) {
  Count skipped = 0;
  for (kernels::Subgroup subgroup(job.meta_info->at(visit.first_bucket), job.format);
       subgroup.exists(); subgroup = subgroup.next(), ++skipped) {
    if (subgroup.cell() == visit.cell) {
      return {visit.first_bucket, visit.cell};
    }
  }
  return {skipped};
}

void check_keys(const kernels::BucketJob& job, const LoopSteps& steps) {
  std::map<WorkKey, Counts> findings_by_key;
  std::vector<WorkKey> keys(job.meta_info->size());
  Count disagreements = 0;
  for (Count iteration = 0; iteration < std::ssize(offsets_of(steps)); ++iteration) {
    job.work_keys(iteration, keys);
    for (Count own = 0; own < std::ssize(keys); ++own) {
      const Counts findings = findings_of(job, job.visit(own, iteration));
      const Counts& first_seen = findings_by_key.try_emplace(keys[own], findings).first->second;
      disagreements += findings == first_seen ? 0 : 1;
    }
  }
  CHECK(disagreements == 0);
}

}  // namespace

TEST_CASE("Tiles whose work has one key find the same in their buckets", "[sparse]") {
  FOR_SEEDS(dice, 30);
  const Count groups = dice.between(1, 2);
  const Layer layer{.size = {12, 18, 12},
                    .density = 0.25,
                    .data = ElementType::Float,
                    .passes = every_pass,
                    .oversize = 0,
                    .groups = groups};
  const Xyz partition{dice.between(1, 4), dice.between(1, 3), dice.between(1, 3)};
  const Geometry geometry(layer, {.partition = partition}, 6);
  const Pattern pattern =
      random_pattern({.rows = 12, .columns = 18, .entries = 54, .skew = 1, .groups = groups},
                     RandomKey(dice.between(0, 99)));
  const Buckets buckets = fill_buckets(pattern, geometry, gc200_with(geometry.buckets()));
  kernels::BucketJob job{};
  job.format = geometry.meta_format(false);
  job.meta_info =
      std::make_shared<std::vector<kernels::MetaWords>>(encode(buckets, pattern, false));

  const LoopSteps steps = round_trip(partition, buckets.overflow);
  check_keys(with_shifted_buckets(job, geometry, steps), steps);
  check_keys(with_shifted_buckets(job, geometry, steps, partition.z), steps);
  check_keys(with_shifted_inputs(job, geometry, steps), steps);
}

}  // namespace tilesim::compiler::sparse
