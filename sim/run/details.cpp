#include "sim/run/details.hpp"

#include <fmt/core.h>

#include "models/program/memory/live_bytes.hpp"

namespace tilesim::run {
namespace {

hardware::TileState state_of(const Action& action) {
  if (const auto* transfer = std::get_if<Transfer>(&action.content)) {
    return transfer->is_between_chips() ? hardware::TileState::Link : hardware::TileState::Host;
  }
  if (std::holds_alternative<Barrier>(action.content)) {
    return hardware::TileState::Sync;
  }
  return std::holds_alternative<Compute>(action.content) ? hardware::TileState::Compute
                                                         : hardware::TileState::Exchange;
}

std::string title_of(const compiler::Op& op, const compiler::Schedule& schedule) {
  std::string title = op.group.empty() ? op.full_name() : op.group;
  if (op.slice) {
    title += fmt::format("[{}]", *op.slice);
  }
  const compiler::TaskKind kind = compiler::kind_of(schedule.graph, op);
  if (op.listed || kind == compiler::TaskKind::Compute) {
    return title;
  }
  return fmt::format("{} {}", compiler::task_kind_names.at(index(kind)), title);
}

}  // namespace

std::vector<std::vector<StatementLabel>> statement_labels(const compiler::Compiled& compiled,
                                                          const compiler::Schedule& schedule) {
  std::map<OwnerId, std::string> titles;
  for (const compiler::OpId id : schedule.graph.op_ids()) {
    titles.emplace(compiled.tasks[index(id)].owner, title_of(schedule.graph[id], schedule));
  }
  std::vector<std::vector<StatementLabel>> labels;
  for (const Program& program : compiled.programs) {
    labels.emplace_back();
    for (const Statement& statement : program.statements) {
      labels.back().push_back({titles[statement.owner], statement.phase,
                               state_of(program[statement.action]), program[statement.tiles]});
    }
  }
  return labels;
}

std::vector<LiveMoment> live_moments(const Program& program, const Allocation& allocation,
                                     TileId fullest) {
  const Liveness& liveness = allocation.liveness;
  const std::vector<Bytes> on_tile = live_bytes(program, liveness, {fullest, 1});
  const std::vector<Bytes> on_chip =
      live_bytes(program, liveness, {TileId{0}, std::ssize(allocation.tiles)});
  std::vector<LiveMoment> moments;
  for (std::size_t moment = 0; moment < on_tile.size(); ++moment) {
    moments.push_back({liveness.statements[moment], on_tile[moment], on_chip[moment]});
  }
  return moments;
}

}  // namespace tilesim::run
