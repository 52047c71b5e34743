#pragma once

#include <map>
#include <optional>
#include <vector>

#include "models/hardware/profile.hpp"
#include "models/hardware/tile_times.hpp"
#include "models/machine/machine.hpp"
#include "models/program/program.hpp"

namespace tilesim {

enum class StepKind : std::uint8_t { Compute, Exchange, Barrier, GatewayTransfer, LinkTransfer };

/// What every tile asks of a step, in one cache line.
struct DecodedStep {
  TileSet tiles{};
  TileSetId set{};
  StepKind kind{};
  /// What the barrel made of the vertices, or the fabric of the messages. Of a transfer, who takes
  /// part.
  TileTimes times{};
};

/// When each tile's last word of an exchange has gone or come.
struct Timetable {
  TileTimes times;
  Traffic traffic;
};

struct MovementSize {
  Bytes bytes;          ///< Whole words of whole buffers.
  Cycles least_cycles;  ///< For all that go its way in its transfer.
};

/// A program, with what the modules have worked out about it. So a loop is priced once, and
/// replicas share that.
class LoadedProgram {
 public:
  LoadedProgram(const Program& loaded, const Machine& machine);

  /// For a movement of this program.
  const MovementSize& size_of(const Movement& movement) const { return m_sizes.at(&movement); }
  bool has(StepKind kind) const { return std::ranges::count(steps, kind, &DecodedStep::kind) > 0; }

  const Program& program;
  std::vector<DecodedStep> steps;
  std::vector<Traffic> traffic;  ///< By action, for the exchanges.

 private:
  DecodedStep decode(ActionId id, const Machine& machine);
  /// Notes the sizes of its movements, and returns the tiles that take part.
  TileTimes measure(const Transfer& transfer, const Machine& machine);

  std::map<const Movement*, MovementSize> m_sizes;
};

}  // namespace tilesim
