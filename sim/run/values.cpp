#include "sim/run/values.hpp"

#include "models/compiler/ops/collective.hpp"
#include "models/compiler/ops/lookup.hpp"
#include "models/hardware/system.hpp"

namespace tilesim::run {
namespace {

/// The upstream of a run with values. It supplies the inputs and collects the outputs, by step and
/// then by replica.
class SourceUpstream final : public Upstream {
 public:
  SourceUpstream(const compiler::Compiled& compiled, const input::SourceValues& sources,
                 Count replicas, std::vector<std::vector<Array>>& outputs)
      : m_compiled(compiled),
        m_sources(sources),
        m_replicas(replicas),
        m_outputs(outputs),
        m_lent(compiled.streams.size()),
        m_on_loan(compiled.streams.size()) {}

  std::optional<HostBuffer> in(Count stream, bool /*prefetch*/) override {
    const Count readers = m_compiled.streams[stream].is_broadcast ? 1 : m_replicas;
    const Count turn = m_lent[stream]++;
    const auto values = m_sources.at(tensor_of(stream), turn / readers, turn % readers);
    return m_on_loan[stream].emplace_back(*values).bytes();
  }
  void in_complete(Count stream) override { m_on_loan[stream].pop_front(); }

  std::optional<HostBuffer> out(Count stream) override {
    return m_on_loan[stream].emplace_back(m_outputs[tensor_of(stream)].front().type()).bytes();
  }
  void out_complete(Count stream) override {
    m_outputs[tensor_of(stream)].at(m_lent[stream]++) = std::move(m_on_loan[stream].front());
    m_on_loan[stream].pop_front();
  }

 private:
  Count tensor_of(Count stream) const { return m_compiled.streamed[stream].portion.tensor; }

  const compiler::Compiled& m_compiled;
  const input::SourceValues& m_sources;
  Count m_replicas;
  std::vector<std::vector<Array>>& m_outputs;
  /// By stream: the input buffers lent, or the output buffers returned.
  std::vector<Count> m_lent;
  std::vector<std::deque<Array>> m_on_loan;  ///< By stream.
};

Array portion_of(const Array& whole, const compiler::Portion& portion, Count replica,
                 Count replicas) {
  if (!portion.is_shard) {
    return part_of(whole, portion.box);
  }
  Array shard(compiler::shard_of(whole.type(), replicas));
  const Count size = std::ssize(shard.bytes());
  const auto rest = whole.bytes().subspan(std::min(replica * size, std::ssize(whole.bytes())));
  std::ranges::copy(rest.first(std::min(size, std::ssize(rest))), shard.bytes().begin());
  return part_of(shard, portion.box);
}

void preload(hardware::System& system, const compiler::Compiled& compiled,
             const input::SourceValues& sources, Count replicas) {
  for (const compiler::OnChip& resident : compiled.residents) {
    const compiler::Portion& portion = resident.portion;
    const Tensor tensor = resident.tensor();
    std::shared_ptr<const Array> whole;
    std::shared_ptr<const Array> values;
    for (Count replica = 0; replica < replicas; ++replica) {
      if (auto own = sources.at(portion.tensor, 0, replica); own != whole) {
        whole = std::move(own);
        const bool is_whole = portion.box == whole_box(whole->type().shape);
        values = is_whole ? whole : std::make_shared<const Array>(part_of(*whole, portion.box));
      }
      scatter(values->bytes(), tensor, system.memories_of(replica, resident.chip));
    }
  }
  for (Count slot = 0; slot < std::ssize(compiled.slots); ++slot) {
    const compiler::Portion& portion = compiled.slots[slot].portion;
    const bool is_loaded =
        compiled.slots[slot].direction == Direction::In && volume(portion.box) > 0;
    for (Count replica = 0; is_loaded && replica < replicas; ++replica) {
      const Array values =
          portion_of(*sources.at(portion.tensor, 0, replica), portion, replica, replicas);
      system.remote_slot(replica, slot).assign(values.bytes().begin(), values.bytes().end());
    }
  }
}

/// The reverse of `portion_of`.
void paste_portion(std::span<const std::byte> stored, const compiler::Portion& portion,
                   Count replica, Count replicas, Array& whole) {
  Array part = portion_of(whole, portion, replica, replicas);
  std::ranges::copy(stored, part.bytes().begin());
  if (!portion.is_shard) {
    paste(part, portion.box, whole);
    return;
  }
  const Count first =
      replica * compiler::shard_of(whole.type(), replicas).elements() + portion.box.front().begin;
  for (Count i = 0; i < part.size() && first + i < whole.size(); ++i) {
    whole.set(first + i, part.get(i));
  }
}

void read_back(hardware::System& system, const compiler::Compiled& compiled, Count replicas,
               std::vector<std::vector<Array>>& outputs) {
  for (const compiler::OnChip& output : compiled.outputs) {
    gather(output.tensor(), system.memories_of(0, output.chip),
           outputs[output.portion.tensor].front().bytes());
  }
  for (Count slot = 0; slot < std::ssize(compiled.slots); ++slot) {
    const compiler::Descriptor& store = compiled.slots[slot];
    const compiler::Portion& portion = store.portion;
    // The optimiser's state is stored too, but is no output.
    if (store.direction == Direction::In || volume(portion.box) == 0 ||
        portion.tensor >= std::ssize(outputs)) {
      continue;
    }
    for (Count replica = 0; replica < (portion.is_shard ? replicas : 1); ++replica) {
      paste_portion(system.remote_slot(replica, store.shared_slot.value_or(slot)), portion, replica,
                    replicas, outputs[portion.tensor].front());
    }
  }
}

/// Integers that run as floats, and 64-bit integers, are exact only up to a limit, and indices must
/// be in range. If there are any, the reference runs first, because its error names the op.
void require_valid_integers(const compiler::Workload& workload,
                            const input::SourceValues& sources) {
  const auto is_long_result = [](const compiler::Value& value) {
    return value.producer && is_64_bit(value.type.element);
  };
  const auto has_limits = [](const compiler::SharedOperation& operation) {
    return operation->has_integers_in_floats() || compiler::indexed_size(operation);
  };
  if (std::ranges::none_of(workload.graph.distinct_operations(), has_limits) &&
      std::ranges::none_of(workload.graph.values, is_long_result)) {
    return;
  }
  const Count steps = sources.change_with_steps() || compiler::has_state(workload)
                          ? workload.run.micro_batches()
                          : 1;
  compiler::ReferenceState state;
  for (Count step = 0; step < steps; ++step) {
    compiler::evaluate(workload, sources.in_step(step), state);
  }
}

}  // namespace

ComputedValues simulate_with_values(const compiler::Workload& workload, const Machine& machine,
                                    const compiler::Compiled& compiled,
                                    const input::SourceValues& sources,
                                    hardware::HardwareOptions options) {
  require_valid_integers(workload, sources);
  const compiler::RunSettings& run = workload.run;
  ComputedValues computed;
  for (const compiler::Output& output : workload.graph.outputs) {
    const Count count =
        output.location == compiler::Location::Host ? run.micro_batches() * run.replicas : 1;
    std::vector<Array>& arrays = computed.outputs.emplace_back();
    for (Count i = 0; i < count; ++i) {
      arrays.emplace_back(workload.graph[output.value].type);
    }
  }
  SourceUpstream upstream(compiled, sources, run.replicas, computed.outputs);
  options.upstream = &upstream;
  const hardware::Kernel kernel;
  hardware::System system("system", machine, compiled.deployment(run.replicas), options);
  preload(system, compiled, sources, run.replicas);
  hardware::Kernel::run();
  computed.profile = system.profile();
  read_back(system, compiled, run.replicas, computed.outputs);
  return computed;
}

}  // namespace tilesim::run
