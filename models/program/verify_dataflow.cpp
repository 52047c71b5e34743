#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include "models/core/errors.hpp"
#include "models/core/stretches.hpp"
#include "models/program/verifier.hpp"
#include "models/tensor/interval.hpp"

namespace tilesim {
namespace {

/// Checks one iteration of each loop and one call of each function, since later ones find at least
/// as much written. In the step loop, it checks each turn in which a guard opens.
class DataflowCheck {
 public:
  explicit DataflowCheck(const Program& program)
      : m_program(program), m_is_followed(program.functions.size()) {}

  void follow(const Sequence& sequence, Count turn = 0) {
    for (const Node& node : sequence) {
      if (const auto* statement = std::get_if<StatementId>(&node.content)) {
        follow(m_program[*statement]);
      } else if (const auto* call = std::get_if<Call>(&node.content)) {
        follow_first_call(call->function);
      } else if (const auto* guarded = std::get_if<Guarded>(&node.content)) {
        if (guarded->turns.first == turn) {
          follow(guarded->body);
        }
      } else if (const auto& loop = std::get<Repeat>(node.content); loop.times > 0) {
        follow_loop(loop);
      }
    }
  }

 private:
  void follow_first_call(FunctionId function) {
    if (!m_is_followed[index(function)]) {
      m_is_followed[index(function)] = true;
      follow(m_program[function]);
    }
  }

  void follow_loop(const Repeat& loop) {
    std::set<Count> turns{0};
    for (const Node& node : loop.body) {
      if (const auto* guarded = std::get_if<Guarded>(&node.content)) {
        turns.insert(guarded->turns.first);
      }
    }
    for (const Count turn : turns) {
      follow(loop.body, turn);
    }
  }

  struct WrittenRun {
    VariableId variable;
    Count begin;
    Count end;

    auto operator<=>(const WrittenRun&) const = default;
  };

  void follow(const Statement& statement) {
    std::vector<WrittenRun> writes;
    for_each_access(m_program[statement.action], [&](TileId, const Region& region, Access access) {
      const VariableId variable = statement.actual(region.variable);
      if (access != Access::Write && !is_written(variable, region)) {
        fail(statement, variable, "is read before it is written");
      }
      if (access != Access::Read) {
        region.for_each_run(
            [&](Count start) { writes.push_back({variable, start, start + region.run}); });
      }
    });
    std::ranges::sort(writes);
    const auto clash = std::ranges::adjacent_find(writes, [](const auto& a, const auto& b) {
      return a.variable == b.variable && b.begin < a.end;
    });
    if (clash != writes.end()) {
      fail(statement, clash->variable, "has two writers");
    }
    for_each_stretch(std::span(writes), &WrittenRun::variable, [&](std::span<WrittenRun> runs) {
      add_runs(m_written[runs.front().variable], runs);
    });
  }

  /// Adds runs to `written`, and keeps that sorted, with neighbours joined.
  static void add_runs(std::vector<Interval>& written, std::span<const WrittenRun> runs) {
    std::vector<Interval> all = std::exchange(written, {});
    for (const WrittenRun& run : runs) {
      all.push_back({run.begin, run.end});
    }
    std::ranges::inplace_merge(all, all.end() - std::ssize(runs));
    for (const Interval run : all) {
      if (!written.empty() && run.begin <= written.back().end) {
        written.back().end = std::max(written.back().end, run.end);
      } else {
        written.push_back(run);
      }
    }
  }

  bool is_written(VariableId variable, const Region& region) {
    const std::vector<Interval>& written = m_written[variable];
    const auto covers = [&](Count begin, Count end) {
      const auto holder = std::ranges::upper_bound(written, begin, {}, &Interval::end);
      return holder != written.end() && holder->begin <= begin && end <= holder->end;
    };
    if (m_program[storage_of(variable)].is_preloaded || covers(region.offset, region.end())) {
      return true;
    }
    bool whole = true;
    region.for_each_run([&](Count start) { whole = whole && covers(start, start + region.run); });
    return whole;
  }

  [[noreturn]] void fail(const Statement& statement, VariableId id, const char* fault) const {
    const Variable& variable = m_program[id];
    throw InternalError(fmt::format("in statement '{}': on tile {}, '{}' {}", statement.phase,
                                    index(variable.tile), m_program[storage_of(id)].text(), fault));
  }

  const Program& m_program;
  std::vector<bool> m_is_followed;  ///< By function.
  std::unordered_map<VariableId, std::vector<Interval>> m_written;
};

}  // namespace

void verify_dataflow(const Program& program) {
  DataflowCheck(program).follow(program.main);
}

}  // namespace tilesim
