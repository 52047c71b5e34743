#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/energy/energy.hpp"
#include "models/program/memory/users.hpp"
#include "models/tensor/array.hpp"
#include "sim/run/details.hpp"
#include "sim/run/memory_bound.hpp"
#include "sim/run/training_figures.hpp"

namespace tilesim::run {

/// One op of the workload, or one transfer, with its slices and parts together. Its flops, cycles
/// and bytes are those of one replica, over all the steps.
struct PlannedOp {
  std::string name;
  std::string family;
  Origin origin;
  std::string_view kind;  ///< An op's `op`, or a transfer's kind.
  bool is_view = false;
  Count chip = 0;
  bool is_replica_equal = false;
  Count flops = 0;
  Bytes bytes{};
  Count compute_sets = 0;
  /// False for the later ops of a merged set, which share the first's compute sets.
  bool leads_group = true;
  compiler::Estimate estimate{};
  compiler::PlanFacts facts{};
  bool has_pinned_partition = false;
  compiler::Remedies remedies{};
  std::vector<std::string> notes{};
  std::vector<OwnerId> owners{};
};

struct SimulatedOp {
  compiler::Breakdown cycles;
  Bytes temp_bytes;
  double joules = 0;  ///< On all the replicas, with the idle power of its chips while it runs.
};

/// The memory use of one replica. Its tiles are numbered across its chips.
struct MemoryResult {
  bool fits = true;
  TileId fullest_tile{};
  TileUsage fullest;
  std::vector<MemoryUser> users;  ///< What the fullest tile holds.
  std::vector<Bytes> per_tile;
  Count tiles_over = 0;
  /// If ops took smaller plans to fit: what the fullest tile needed with their quickest.
  std::optional<Bytes> unshrunk_need{};
  std::optional<TrainingMemory> training{};
};

/// What a run may spend its time on.
enum class Resource : std::uint8_t { Chip, Host, Remote, Link };
inline constexpr auto resource_names =
    std::to_array<std::string_view>({"chip", "host", "remote", "link"});

/// How replica 0's time divides among the resources, from its simulated statements.
struct Balance {
  /// By resource, on the chip where it is busiest.
  std::array<Cycles, resource_names.size()> busy{};
  Cycles io;         ///< Time in transfers with the host and remote memory, summed over the chips.
  Cycles hidden_io;  ///< The part of `io` that overlapped other work on the same chip.

  Resource bound() const { return id_at<Resource>(std::ranges::max_element(busy) - busy.begin()); }
};

/// The energy of a whole run, on all the machine's chips.
struct RunEnergy {
  energy::Energy whole{};
  double watts = 0;
  double busiest_chip_watts = 0;  ///< Without memory behind a gateway, which is not on its supply.
};

/// What holds back the transfers with remote memory, for the largest share of their time.
struct RemoteLimit {
  std::string_view key;         ///< The machine key that sets the limit.
  double bytes_per_second = 0;  ///< One chip's rate while it transfers.
};

struct Simulation {
  hardware::Profile profile;
  MemoryResult memory;
  Balance balance{};
  std::vector<SimulatedOp> ops{};
  std::vector<SimulatedOp> transfers{};
  std::optional<TrainingTime> training{};
  std::optional<RunEnergy> energy{};          ///< If the machine has energy figures.
  std::optional<RemoteLimit> remote_limit{};  ///< If remote memory was used.
};

struct OutputCheck {
  std::string name;
  double error = 0;
  double tolerance = 0;
  bool is_blank = false;    ///< The reference is all zeros or infinities.
  bool is_all_nan = false;  ///< An all-NaN output proves nothing, so its error counts as infinite.

  bool passed() const { return error <= tolerance; }
  /// Whether a wrong program might have passed too.
  bool proves_little() const { return is_blank || 2 * tolerance > 1; }
};

struct ScheduledOp {
  std::string name;  ///< The op's name, with that of its part if it was split.
  compiler::TaskKind kind{};
  std::optional<Count> slice;
  std::optional<Count> op{};        ///< Its index in the result's ops, if it is charged to one.
  std::optional<Count> transfer{};  ///< Or its index in the result's transfers.
};

/// How quickly a language model serves.
struct TokenRates {
  double per_step = 0;  ///< Over all the replicas.
  double per_second = 0;
  double seconds_to_first = 0;  ///< Until the first step has passed through all its chips.
};

/// The result of planning or running a job, from which every report is written.
struct Result {
  Machine machine;
  compiler::RunSettings run;
  std::vector<PlannedOp> ops{};  ///< As the workload lists them.
  std::vector<PlannedOp> transfers{};
  std::vector<ScheduledOp> schedule{};
  std::vector<std::string> notes{};
  std::optional<TrainingStep> training{};            ///< If the workload trains.
  std::optional<MemoryBound> memory_bound{};         ///< In a plan, or a run that overflows.
  std::optional<MemoryResult> planned_overflow{};    ///< If a plan was allocated, and does not fit.
  std::optional<Simulation> simulation{};            ///< Absent from a plan.
  std::optional<std::vector<OutputCheck>> checks{};  ///< If values were checked.
  std::vector<NamedArray> outputs{};                 ///< If values were asked for.
  std::optional<Details> details{};                  ///< If pictures were asked for.
  /// The workload is a config.json, or was converted from one, and so is sized by its params.
  bool has_model_params = false;

  Cycles estimated_cycles() const;  ///< Summed over the ops, without transfers.
  Cycles estimated_transfer_cycles() const;
  Count flops() const;  ///< Summed over all the replicas.
  /// None unless a language model was simulated.
  std::optional<TokenRates> token_rates() const;
  /// None unless a training run was simulated, and its samples are known.
  std::optional<double> samples_per_second() const;
  bool check_passed() const;  ///< True also if nothing was checked.
  double largest_error() const;
  /// Whether the job is known not to fit. A plan that passes may still overflow when it runs.
  bool overflows() const;
};

/// Simulated minus estimated cycles, by activity.
struct Gap {
  std::array<Cycles, activity_count> by_activity{};

  Gap(const compiler::Breakdown& simulated, const compiler::Breakdown& estimated);
  Cycles total() const;

  /// The activity that contributes most to the gap, with the same sign as the total.
  Activity largest_cause() const;
};

/// What would shrink an op's gap, if it runs slower than estimated and its planner knows.
std::string remedy_of(const PlannedOp& planned, const SimulatedOp& simulated);

}  // namespace tilesim::run
