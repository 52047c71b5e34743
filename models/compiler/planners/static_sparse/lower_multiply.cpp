// Each tile fetches the columns of x that its entries use, and its values unless they are resident.
// One compute set then makes the partials of the rows that the tile touches.
#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/sparse/cost.hpp"
#include "models/compiler/planners/static_sparse/plan.hpp"
#include "models/core/stretches.hpp"
#include "models/kernels/static_sparse/vertex.hpp"

namespace tilesim::compiler::static_sparse {
namespace {

/// Some addresses of a linear tensor that a tile needs, and the variable in which it wants them.
struct Fetch {
  Interval addresses;
  VariableId variable{};
  Count offset = 0;
};

/// Lists the copies so that those of equal addresses are neighbours, and so become multicasts.
void add_copies(std::vector<Fetch> fetches, const LinearTensor& tensor,
                std::span<const VariableId> variables, std::vector<Copy>& copies) {
  std::ranges::stable_sort(fetches, {}, &Fetch::addresses);
  for_each_stretch(std::span(fetches), &Fetch::addresses, [&](std::span<const Fetch> alike) {
    const Interval wanted = alike.front().addresses;
    tensor.for_each_holder(wanted, [&](Count buffer, Interval held) {
      const Region source{variables[buffer], held.begin - tensor.addresses[buffer].begin,
                          held.size()};
      for (const Fetch& fetch : alike) {
        const Count offset = fetch.offset + held.begin - wanted.begin;
        copies.push_back({source, {fetch.variable, offset, held.size()}});
      }
    });
  });
}

class MultiplyWriter {
 public:
  MultiplyWriter(const Plan& plan, const Operands& operands, Builder& builder)
      : m_plan(plan),
        m_planned(plan.planned),
        m_jobs(m_planned.jobs),
        m_operands(operands),
        m_builder(builder) {}

  std::vector<VariableId> run() {
    const std::vector<Region> dense = fetch_inputs();
    return multiply(dense, m_planned.fetches_values() ? fetch_values() : resident_values());
  }

 private:
  /// Adds one operand's exchange. Multicasts of x stay within a band, and those of the values cross
  /// all the parts. In a shared exchange each kind would keep the other waiting.
  void exchange(std::vector<Copy> copies) {
    Router router(m_builder);
    router.add_wave(std::move(copies));
    std::move(router).emit(sparse::phase::exchange, sparse::phase::exchange);
  }

  Region add_variable(const TileJob& job, Count elements, StorageId storage) {
    return {m_builder.add_variable(m_plan.tile_of(job), m_planned.layer.data, elements, storage), 0,
            elements};
  }

  Count line_length(const TileJob& job) const { return m_plan.line(0, job.part).size(); }

  Interval values_of(const TileJob& job) const {
    const Interval entries = job.share->entries;
    return {entries.begin * m_planned.block_elements(), entries.end * m_planned.block_elements()};
  }

  std::vector<Region> fetch_inputs() {
    const StorageId storage = m_builder.temporary_storage("dense slice", Purpose::ExchangeBuffer);
    std::vector<Region> slices;
    std::vector<Copy> copies;
    for_each_stretch(m_jobs, &TileJob::part, [&](std::span<const TileJob> of_part) {
      std::vector<Fetch> fetches;
      for (const TileJob& job : of_part) {
        const std::vector<Count>& columns = job.share->columns;
        const Count length = line_length(job);
        slices.push_back(add_variable(job, std::ssize(columns) * length, storage));
        for (Count i = 0; i < std::ssize(columns); ++i) {
          fetches.push_back(
              {m_plan.line(columns[i], job.part), slices.back().variable, i * length});
        }
      }
      add_copies(std::move(fetches), m_plan.inputs, m_operands.inputs, copies);
    });
    exchange(std::move(copies));
    return slices;
  }

  /// A tile fetches the whole vectors that its values lie in, so that nothing need be realigned.
  std::vector<Region> fetch_values() {
    const StorageId storage =
        m_builder.temporary_storage("fetched values", Purpose::ExchangeBuffer);
    const Count lanes = lanes_of(m_planned.layer.data);
    std::vector<Region> values;
    std::vector<Fetch> fetches;
    for (const TileJob& job : m_jobs) {
      const Interval own = values_of(job);
      const Interval vectors{own.begin - own.begin % lanes, round_up(own.end, lanes)};
      fetches.push_back({vectors, add_variable(job, vectors.size(), storage).variable});
      values.push_back({fetches.back().variable, own.begin - vectors.begin, own.size()});
    }
    std::vector<Copy> copies;
    add_copies(std::move(fetches), m_plan.values, m_operands.values, copies);
    exchange(std::move(copies));
    return values;
  }

  std::vector<Region> resident_values() const {
    std::vector<Region> values;
    for (std::size_t i = 0; i < m_jobs.size(); ++i) {
      values.push_back({m_operands.values[i], 0, values_of(m_jobs[i]).size()});
    }
    return values;
  }

  std::vector<VariableId> multiply(std::span<const Region> dense, std::span<const Region> values) {
    const StorageId storage = m_builder.temporary_storage("partials");
    std::vector<VariableId> partials;
    std::vector<Launch> launches;
    for (std::size_t i = 0; i < m_jobs.size(); ++i) {
      const TileJob& job = m_jobs[i];
      const Region meta_info{m_operands.meta_info[i], 0, job.meta_words()};
      const Region sums =
          add_variable(job, std::ssize(job.share->rows) * line_length(job), storage);
      kernels::StaticProductTask task{.format = job.format,
                                      .row_sizes = job.share->row_sizes,
                                      .meta_info = meta_info,
                                      .values = values[i],
                                      .dense = dense[i],
                                      .partials = sums};
      partials.push_back(sums.variable);
      launches.push_back({m_plan.tile_of(job), kernels::make_vertex(std::move(task))});
    }
    m_builder.compute(sparse::phase::multiply, std::move(launches), Activity::Imbalance);
    return partials;
  }

  const Plan& m_plan;
  const StaticLayer& m_planned;
  std::span<const TileJob> m_jobs;
  const Operands& m_operands;
  Builder& m_builder;
};

}  // namespace

std::vector<VariableId> lower_multiply(const Plan& plan, const Operands& operands,
                                       Builder& builder) {
  return MultiplyWriter(plan, operands, builder).run();
}

}  // namespace tilesim::compiler::static_sparse
