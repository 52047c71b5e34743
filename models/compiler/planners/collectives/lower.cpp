#include "models/compiler/planners/collectives/plan.hpp"
#include "models/kernels/shard.hpp"

namespace tilesim::compiler::collectives {
namespace {

using enum kernels::ShardTask::Move;

class RingWriter {
 public:
  RingWriter(const Plan& plan, Builder& builder)
      : m_plan(plan), m_request(plan.request), m_builder(builder) {}

  /// Each replica adds its own row to the shard that it received, and passes the sum on. Replica r
  /// ends with the total of row r.
  void reduce_scatter(const Tensor& table, const Tensor& outbox) {
    if (m_request.is_local) {
      on_each_tile(reducing_phase, {.move = Take, .factor = m_request.replicas}, table, outbox,
                   outbox);
      return;
    }
    on_each_tile(reducing_phase, {.move = Take, .rows_back = 1}, table, outbox, outbox);
    go_round(reducing_phase, {.move = Accumulate, .rows_back = 2}, table, outbox);
  }

  /// Each replica stores the shard that it received, and passes it on.
  void all_gather(const Tensor& shard, const Tensor& table) {
    const Tensor outbox = new_box("outbox");
    const auto place_own = [&] {
      on_each_tile(gathering_phase, {.move = Place}, table, shard, outbox);
    };
    if (m_request.is_local) {
      m_builder.repeat(m_request.replicas, place_own, true);
      return;
    }
    place_own();
    go_round(gathering_phase, {.move = Place, .rows_back = 1}, table, outbox);
  }

  /// Sums an input that is equal on all replicas, by multiplying it by their number.
  void multiply(const Tensor& table, const Tensor& result) {
    on_each_tile(reducing_phase, {.move = Take, .factor = m_request.replicas}, table, result,
                 result, true);
  }

  Tensor new_box(std::string_view role) {
    return m_builder.add_tensor(m_plan.shard, m_request.input.element,
                                m_builder.temporary_storage(role, Purpose::ExchangeBuffer));
  }

 private:
  void go_round(const char* phase, const kernels::ShardTask& task, const Tensor& table,
                const Tensor& outbox) {
    const Tensor inbox = new_box("inbox");
    const auto round = [&] {
      m_builder.transfer(phase, {{{Direction::Out, Medium::Link, outbox, 0, {.replicas_on = 1}},
                                  {Direction::In, Medium::Link, inbox, 0, {.replicas_on = -1}}}});
      on_each_tile(phase, task, table, inbox, outbox);
    };
    m_builder.repeat(m_plan.rounds(), round, true);
  }

  void on_each_tile(const char* phase, kernels::ShardTask task, const Tensor& table,
                    const Tensor& inbox, const Tensor& outbox, bool as_one_row = false) {
    task.type = table.type;
    task.rows = as_one_row ? 1 : m_request.replicas;
    std::vector<Launch> launches;
    for (Count tile = 0; tile < m_plan.tiles.size; ++tile) {
      task.width = m_plan.widths[tile] * m_request.replicas / task.rows;
      task.table = table.variables[tile];
      task.inbox = inbox.variables[tile];
      task.outbox = outbox.variables[tile];
      launches.push_back({m_plan.tiles.at(tile), kernels::make_vertex(task)});
    }
    m_builder.compute(phase, std::move(launches));
  }

  const Plan& m_plan;
  const Request& m_request;
  Builder& m_builder;
};

}  // namespace

Tensor lower(const Plan& plan, const Tensor& input, StorageId storage, Builder& builder) {
  const TileSet enclosing = builder.tiles();
  builder.run_on(plan.tiles);
  RingWriter ring(plan, builder);
  const Tensor result = builder.add_tensor(plan.result, input.type, storage);
  if (plan.request.kind == Kind::AllGather) {
    ring.all_gather(input, result);
  } else if (plan.request.kind == Kind::ReduceScatter) {
    ring.reduce_scatter(input, {plan.shard, result.type, result.variables});
  } else if (plan.request.is_local) {
    ring.multiply(input, result);
  } else {
    const Tensor sums = ring.new_box("sums");
    ring.reduce_scatter(input, sums);
    ring.all_gather(sums, result);
  }
  builder.run_on(enclosing);
  return result;
}

}  // namespace tilesim::compiler::collectives
