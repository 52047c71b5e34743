#include <algorithm>

#include <fmt/core.h>

#include "models/core/errors.hpp"
#include "models/program/verifier.hpp"

namespace tilesim {
namespace {

/// Follows one turn of each loop: a later turn finds no less written than the first.
class DataflowCheck {
 public:
  explicit DataflowCheck(const Program& program)
      : m_program(program), m_written(program.variables.size()) {}

  void follow(const Sequence& sequence) {
    for (const Node& node : sequence) {
      if (const auto* step = std::get_if<StepId>(&node.content)) {
        follow(m_program[*step]);
      } else if (const auto* call = std::get_if<Call>(&node.content)) {
        follow(m_program[call->function]);
      } else if (const auto& loop = std::get<Repeat>(node.content); loop.times > 0) {
        follow(loop.body);
      }
    }
  }

 private:
  struct WrittenRun {
    VariableId variable;
    Count begin;
    Count end;

    auto operator<=>(const WrittenRun&) const = default;
  };

  void follow(const Step& step) {
    std::vector<WrittenRun> writes;
    for_each_access(step, [&](TileId, const Region& region, Access access) {
      if (access != Access::Write && !is_written(region)) {
        fail(step, region.variable, "is read before it is written");
      }
      if (access != Access::Read) {
        region.for_each_run(
            [&](Count start) { writes.push_back({region.variable, start, start + region.run}); });
      }
    });
    std::ranges::sort(writes);
    const auto clash = std::ranges::adjacent_find(writes, [](const auto& a, const auto& b) {
      return a.variable == b.variable && b.begin < a.end;
    });
    if (clash != writes.end()) {
      fail(step, clash->variable, "has two writers");
    }
    for (const WrittenRun& run : writes) {
      std::vector<bool>& written = m_written[index(run.variable)];
      written.resize(m_program[run.variable].elements);
      std::fill(written.begin() + run.begin, written.begin() + run.end, true);
    }
  }

  bool is_written(const Region& region) const {
    if (m_program[region.variable].preloaded) {
      return true;
    }
    const std::vector<bool>& written = m_written[index(region.variable)];
    bool whole = !written.empty();
    region.for_each_run([&](Count start) {
      whole = whole && std::all_of(written.begin() + start, written.begin() + start + region.run,
                                   std::identity{});
    });
    return whole;
  }

  [[noreturn]] void fail(const Step& step, VariableId id, const char* fault) const {
    const Variable& variable = m_program[id];
    throw InternalError(fmt::format("in step '{}': on tile {}, '{}' {}", step.phase,
                                    index(variable.tile), m_program[variable.label].name, fault));
  }

  const Program& m_program;
  std::vector<std::vector<bool>> m_written;
};

}  // namespace

void verify_dataflow(const Program& program) {
  DataflowCheck(program).follow(program.main);
}

}  // namespace tilesim
