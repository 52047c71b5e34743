#include "models/compiler/planners/sparse/visits.hpp"

#include "models/kernels/sparse/subgroup_index.hpp"

namespace tilesim::compiler::sparse {
namespace {

/// A bucket's number, and that of its cell.
struct BucketPlace {
  Count bucket = 0;
  Count cell = 0;
};

/// Calls `visit` with the place of every bucket, and the place that is `offset` further on. It
/// equals `Geometry::shifted`, whose divisions would take most of the time of a long propagation.
template <class Visit>
void for_each_shifted(const Geometry& geometry, Xyz offset, const Visit& visit) {
  const Xyz parts = geometry.partition();
  const Xyz forwards = geometry.position_of(geometry.shifted(0, offset));
  const auto wrapped = [](Count position, Count ring) {
    return position < ring ? position : position - ring;
  };
  BucketPlace own;
  for (Count group = 0; group < geometry.group_split(); ++group) {
    for (Count x = 0; x < parts.x; ++x) {
      const Count row = group * parts.x + wrapped(x + forwards.x, parts.x);
      for (Count y = 0; y < parts.y; ++y, ++own.cell) {
        const Count cell = row * parts.y + wrapped(y + forwards.y, parts.y);
        for (Count z = 0; z < parts.z; ++z, ++own.bucket) {
          visit(own, BucketPlace{cell * parts.z + wrapped(z + forwards.z, parts.z), cell});
        }
      }
    }
  }
}

bool share_a_run(Count bucket, Count other, Count run) {
  return run > 0 && bucket / run == other / run;
}

std::shared_ptr<const kernels::SubgroupIndex> index_of(const kernels::BucketJob& job) {
  return std::make_shared<kernels::SubgroupIndex>(*job.meta_info, job.format);
}

}  // namespace

kernels::BucketJob with_shifted_buckets(kernels::BucketJob job, const Geometry& geometry,
                                        const LoopSteps& steps, Count distributed) {
  std::vector<Xyz> offsets = offsets_of(steps);
  for (Xyz& offset : offsets) {
    offset = {-offset.x, -offset.y, -offset.z};  // A tile now has a bucket from further back.
  }
  job.visit = [=](Count own, Count iteration) {
    const Count visitor = geometry.shifted(own, offsets.at(iteration));
    const bool skips = share_a_run(own, visitor, distributed);
    return kernels::BucketVisit{skips ? kernels::BucketVisit::no_cell : geometry.cell_of(own),
                                visitor};
  };
  job.work_keys = [=, subgroups = index_of(job)](Count iteration, std::span<WorkKey> keys) {
    for_each_shifted(geometry, offsets.at(iteration), [&](BucketPlace own, BucketPlace visitor) {
      const WorkKey skipping = subgroups->key_of_skipping(visitor.bucket);
      const WorkKey key = subgroups->key_of_scan(visitor.bucket, own.cell);
      const bool skips = key == skipping || share_a_run(own.bucket, visitor.bucket, distributed);
      keys[own.bucket] = skips ? skipping : key;
    });
  };
  return job;
}

kernels::BucketJob with_shifted_inputs(kernels::BucketJob job, const Geometry& geometry,
                                       const LoopSteps& steps) {
  const std::vector<Xyz> offsets = offsets_of(steps);
  job.visit = [=](Count own, Count iteration) {
    const Count source = geometry.shifted(own, offsets.at(iteration));
    return kernels::BucketVisit{geometry.cell_of(source), own};
  };
  job.work_keys = [=, subgroups = index_of(job)](Count iteration, std::span<WorkKey> keys) {
    for_each_shifted(geometry, offsets.at(iteration), [&](BucketPlace own, BucketPlace source) {
      keys[own.bucket] = subgroups->key_of_scan(own.bucket, source.cell);
    });
  };
  return job;
}

}  // namespace tilesim::compiler::sparse
