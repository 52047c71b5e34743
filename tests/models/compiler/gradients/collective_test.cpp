#include "models/compiler/ops/collective.hpp"

#include "tests/support/gradients.hpp"

namespace tilesim {

TEST_CASE("A collective's gradient is that of the sum of the replicas' losses", "[gradients]") {
  using enum CollectiveKind;
  const CollectiveKind kind = GENERATE(values({AllReduce, AllGather, ReduceScatter}));
  const ReplicaGroup group = GENERATE(values<ReplicaGroup>({{1, 4}, {2, 2}}));
  const Shape shape = GENERATE(values<Shape>({Shape{}, {4, 2}, {5, 2}}));
  check_gradients(make_operation(CollectiveAttributes{kind, 4, group}, {{shape}}), 0);
}

TEST_CASE("The shards of a tensor get their shares of its gradient", "[gradients]") {
  const TensorType whole{{3, 3}};
  const CollectiveAttributes gather{
      .kind = CollectiveKind::AllGather, .replicas = 2, .unsharded_shape = whole.shape};
  check_gradients(make_operation(gather, {shard_of(whole, 2)}), 0);
}

}  // namespace tilesim
