#include "models/compiler/convoy.hpp"
#include "models/compiler/units.hpp"

namespace tilesim {
namespace {

class ExchangeUnit {
 public:
  ExchangeUnit(Site& site, const Op& op) : m_site(site), m_op(op), m_convoy(site) {}

  PlannedTask add() && {
    PlannedTask task;
    for (const Interval segment : m_op.exchange.segments()) {
      std::vector<Tensor> pads;
      for (Count i = segment.begin; i < segment.end; ++i) {
        const Descriptor& descriptor = m_op.exchange[i];
        pads.push_back(descriptor.direction == Direction::In ? pad_to_load(i) : pad_to_store(i));
        task.bytes += pads.back().payload();
        m_convoy.add(
            descriptor.place, descriptor.lag,
            {descriptor.direction, descriptor.medium, pads.back(), resource_for(descriptor)});
      }
      m_convoy.depart();
      for (Count i = segment.begin; i < segment.end; ++i) {
        unload(i, pads[i - segment.begin]);
      }
    }
    m_site.release_inputs(m_op);
    task.estimate = m_convoy.estimate();
    return task;
  }

 private:
  Count resource_for(const Descriptor& descriptor) {
    Compiled& compiled = m_site.compiled;
    if (descriptor.medium == Medium::Remote) {
      compiled.slots.push_back(descriptor);
      return std::ssize(compiled.slots) - 1;
    }
    const RunSettings& run = m_site.workload.run;
    // The host rearranges an output, so that has one buffer whatever the run's depth is.
    const Count depth =
        descriptor.direction == Direction::Out
            ? 1
            : m_site.workload.sources[descriptor.portion.tensor].prefetch_depth.value_or(
                  run.prefetch_depth);
    compiled.streams.push_back({descriptor.direction, descriptor.is_uniform, run.steps, depth});
    compiled.streamed.push_back(descriptor);
    return std::ssize(compiled.streams) - 1;
  }

  Tensor pad_to_store(Count i) {
    const Descriptor& descriptor = m_op.exchange[i];
    const Tensor& data = m_site.settled(m_op.inputs[m_op.exchange.first_input(i)]);
    return m_convoy.packed(descriptor.place, descriptor.lag, data, Purpose::HostBuffer);
  }

  /// The result is its own pad where it can be. Remote memory holds a tensor as the tiles will, but
  /// a host stream is row-major.
  Tensor pad_to_load(Count i) {
    const Descriptor& descriptor = m_op.exchange[i];
    const Count output = m_op.exchange.first_output(i);
    const ValueId id = m_op.results[output];
    const ElementType type = m_site.graph[id].type.element;
    if (const std::optional<Count> target = m_op.exchange.aliased_input(output)) {
      return m_site[id] = m_site[m_op.inputs[*target]];
    }
    if (descriptor.place.tiles == TileGroup::Io) {
      return m_site[id] = m_convoy.new_pad(descriptor.place.chip, m_site.linear(id), type,
                                           Purpose::HostBuffer);
    }
    const SharedLayout wished = m_site.mapped(id) ? nullptr : m_site.wished(id);
    const Tensor& result = m_site.settled(id, wished);
    if (descriptor.medium == Medium::Remote || !wished || wished == m_site.linear(id)) {
      return result;
    }
    return m_convoy.new_pad(descriptor.place.chip, m_site.linear(id), type, Purpose::HostBuffer);
  }

  void unload(Count i, const Tensor& pad) {
    const Descriptor& descriptor = m_op.exchange[i];
    if (descriptor.direction == Direction::Out) {
      return;
    }
    const Tensor& result = m_site[m_op.results[m_op.exchange.first_output(i)]];
    if (result.layout != pad.layout) {
      m_convoy.copy(descriptor.place.chip, m_site.tiles_of(descriptor.place.tiles), descriptor.lag,
                    pad, result);
    }
  }

  Site& m_site;
  const Op& m_op;
  Convoy m_convoy;
};

}  // namespace

void add_exchange(Site& site, OpId id) {
  site.compiled.tasks[index(id)] = ExchangeUnit(site, site.graph[id]).add();
}

}  // namespace tilesim
