#include "sim/run/training_time.hpp"

namespace tilesim::run {
namespace {

TimePart time_part_of(const compiler::Graph& graph, const compiler::Op& op) {
  using enum compiler::TaskKind;
  const compiler::TaskKind kind = kind_of(graph, op);
  if (kind == Collective) {
    return TimePart::Collectives;
  }
  if (op.context.role == compiler::OpRole::Update) {
    return TimePart::Update;
  }
  if (op.category == compiler::OpCategory::Transfer || kind == ChipCopy || kind == ToCompute ||
      kind == ToIo) {
    return TimePart::Transfers;
  }
  constexpr std::array by_role{TimePart::Forward, TimePart::Recomputation, TimePart::Backward};
  return by_role.at(index(op.context.role));
}

/// Takes up to `amount` from one part. Returns what is still to be taken.
Cycles take_from(Cycles& part, Cycles amount) {
  const Cycles taken = std::min(part, amount);
  part -= taken;
  return amount - taken;
}

/// Disjoint tile sets work side by side, so a chip's statements may add up to more than its run.
/// That overlap is hidden IO, which is left out.
TimeParts time_on_chip(const compiler::Graph& graph, const Program& program,
                       std::span<const hardware::StatementCycles> measured, Cycles chip_cycles,
                       TileSet io_tiles) {
  TimeParts parts;
  TimeParts on_io_tiles;
  Cycles in_statements;
  for (std::size_t i = 0; i < program.statements.size(); ++i) {
    const Statement& statement = program.statements[i];
    in_statements += measured[i].total + measured[i].waited;
    if (statement.owner != no_owner) {
      // An owner's id is that of the first op that it stands for.
      const TimePart part = time_part_of(graph, graph.ops[index(statement.owner)]);
      (program[statement.tiles] == io_tiles ? on_io_tiles : parts)[part] += measured[i].total;
    }
  }
  Cycles overlap = std::max(in_statements - chip_cycles, Cycles(0));
  for (const TimePart part : {TimePart::Transfers, TimePart::Update, TimePart::Collectives}) {
    overlap = take_from(on_io_tiles[part], overlap);
  }
  std::ranges::transform(parts.amounts, on_io_tiles.amounts, parts.amounts.begin(), std::plus{});
  return parts;
}

/// Makes the parts add up to the run's cycles. They can exceed those only if the compute tiles
/// finish a copy to the IO tiles before the IO tiles do.
void add_bubbles(TimeParts& parts, Cycles run) {
  Cycles excess = std::max(parts.total() - run, Cycles(0));
  excess = take_from(parts[TimePart::Transfers], excess);
  while (excess > Cycles(0)) {
    excess = take_from(parts[parts.largest()], excess);
  }
  parts[TimePart::Bubbles] = run - parts.total();
}

/// Rounds the running sum and not each part, so that the means add up as each chip's parts do.
TimeParts mean_over_chips(std::span<const TimeParts> chips) {
  TimeParts mean;
  Cycles sum;
  for (std::size_t part = 0; part < time_part_names.size(); ++part) {
    for (const TimeParts& chip : chips) {
      sum += chip.amounts.at(part);
    }
    mean.amounts.at(part) = Cycles(sum.count() / std::ssize(chips)) - mean.total();
  }
  return mean;
}

}  // namespace

TrainingTime training_time_of(const compiler::Schedule& schedule, std::span<const Program> programs,
                              const hardware::Profile& profile, TileSet io_tiles) {
  TrainingTime time;
  std::span<const hardware::StatementCycles> measured = profile.statements;
  for (std::size_t chip = 0; chip < programs.size(); ++chip) {
    time.chips.push_back(time_on_chip(schedule.graph, programs[chip], measured,
                                      profile.chip_cycles[chip], io_tiles));
    add_bubbles(time.chips.back(), profile.cycles);
    measured = measured.subspan(programs[chip].statements.size());
  }
  time.mean = mean_over_chips(time.chips);
  return time;
}

}  // namespace tilesim::run
