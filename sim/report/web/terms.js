// What each figure means, for the mouse and the keyboard. docs/reports.md and docs/studies.md say
// more.
'use strict';

/** @type {!Map<string, string>} */
const TERMS = new Map(Object.entries({
  cycles: 'Simulated tile clocks, from cycle 0 until the last tile ends.',
  seconds: 'The simulated cycles at the machine\'s clock.',
  rate: 'Useful floating-point operations per second. A multiply-add is two, and padding is none.',
  flops: 'Useful floating-point operations, over all steps. A multiply-add is two.',
  estimate_cycles:
      'The sum of the planners\' formulas over all ops. It adds up what may run side by side.',
  peak_tile_bytes: 'What the fullest tile needs: data, gaps, code, vertex state and stacks.',
  steady_rate:
      'The operations of one step over the time of a steady step, so without a pipeline\'s filling and draining.',
  least_tile_bytes: 'A lower bound: the stacks, and the tensors that must be live together.',
  bound: 'What is busy for longest: work on the chip, the host link, remote memory or chip links.',
  limit:
      'What sets the pace of that resource, and the machine keys to change with --set, the likeliest first. Something else may then bind.',
  values: 'The outputs against a plain reference.',
  note: 'Where the run departs from what was asked, or a setting has no effect.',
  hidden: 'Time in host and remote transfers during which the same chip did other work.',
  status: 'ok; does_not_fit; no_plan, if a planner found none; or error.',
  reason: 'Why the point is not ok.',
  point: 'Its position in the study, from 0.',
  front:
      'The points that fit, and that no other beats in one of the two figures without losing in the other.',
  search_front:
      'Of the points that ran and meet the constraints, those that no other beats in the objective or a constrained figure without losing in another.',
  best:
      'The best value among the points that ran, fit and meet the constraints. A point that did not run may be better.',
  points_run: 'How many points the search simulated, or found in its folder.',

  'busy.chip': 'Time in ops and moves within a chip, on the chip that has most of it.',
  'busy.host': 'Time in transfers with the host, on the chip that has most of it.',
  'busy.remote': 'Time in transfers with remote memory, on the chip that has most of it.',
  'busy.link':
      'Time in copies between chips, and in collectives with all their additions, on the chip that has most of it.',
  busiest_chip: 'The chip of a replica that is busy for longest. A pipeline goes at its pace.',
  chip: 'Its number within a replica.',
  chip_busy:
      'Its ops and transfers, as a share of the run. With IO tiles, IO counts only if it is longer than the rest.',
  chip_bytes: 'What all its tiles need together.',
  chip_flops: 'The useful floating-point operations of its ops, over all steps.',
  'load.work': 'Ops, and moves within the chip.',
  'load.io': 'Transfers with the host and remote memory.',
  'load.link': 'Collectives, and copies between chips.',

  tokens_per_second:
      'The tokens of one step, over all sequences and replicas, divided by the time of a steady step.',
  first_token: 'The time until the first step has passed through all its chips.',
  samples_per_second:
      'The samples of one update, over all replicas, divided by the time of a step.',
  training_step: 'One update of the weights, with all its micro-batches.',
  stash_slots: 'For each stage, how many micro-batches\' activations wait for its backward pass.',
  remote_bytes: 'What one replica keeps in remote memory.',
  'time.forward': 'The workload\'s own ops, and copies into stashes.',
  'time.recomputation': 'Forward ops that run again for the backward pass.',
  'time.backward': 'Gradients, their sums and accumulation, and copies out of stashes.',
  'time.collectives': 'All collectives, with their additions.',
  'time.update': 'The optimiser, with the loads and stores of remote state.',
  'time.transfers': 'Each micro-batch\'s loads and stores, and its copies between chips.',
  'time.bubbles':
      'Waiting for other chips, as a pipeline fills and drains or a slower stage ends its turn.',
  'held.weights': 'Trained and frozen weights, and remote ones while they are loaded.',
  'held.gradients': 'The accumulators, or the weights\' gradients that wait for the update.',
  'held.optimiser_state': 'The optimiser\'s m and v, and remote state while it is loaded.',
  'held.stashes': 'Activations that wait in a pipeline for their backward stage.',
  'held.activations': 'All other variables: inputs, results, their gradients and temporaries.',
  'held.code': 'Code, vertex state and stacks.',
  'held.gaps': 'Unused addresses between the variables.',

  'energy.joules':
      'The whole run on all chips: idle power over its time, and a cost for each counted event. The model is calibrated, and not validated.',
  'energy.watts': 'The run\'s energy over its time, for all chips together.',
  'area.mm2': 'The die of one chip. The model is calibrated, and not validated.',
  op_joules: 'Its own events on all the replicas, and the idle power of its chips while it runs.',
  'energy.idle': 'Leakage and clocks, which every chip spends whether it works or waits.',
  'energy.matrix': 'Arithmetic in the matrix units, padding included.',
  'energy.vector': 'Arithmetic in the vector units.',
  'energy.sram': 'Data that are read from and written to the tiles\' memory.',
  'energy.code': 'Instructions that are fetched.',
  'energy.exchange': 'Bytes that are sent and received between tiles.',
  'energy.link': 'Bytes on the links between chips.',
  'energy.host': 'Bytes to and from the host.',
  'energy.remote': 'Bytes to and from remote or attached memory.',
  'area.sram': 'The tiles\' memory.',
  'area.matrix': 'The matrix units.',
  'area.tile_logic': 'The rest of the tiles: workers, vector units and control.',
  'area.exchange': 'The exchange between the tiles.',
  'area.links': 'The links to other chips and to the host.',
  'area.attached': 'The interface to attached memory.',
  'area.other': 'The rest of the die.',

  compute: 'Tile cycles in a compute set or an on-tile copy, launch included.',
  exchange: 'Tile cycles between a sync\'s release and the tile\'s own last word.',
  host: 'Tile cycles in a transfer with the host or remote memory.',
  link:
      'Tile cycles in a transfer with another chip. A few tiles may carry all of it, so this can be small while the links bind.',
  sync: 'Tile cycles in a barrier, from the last tile\'s arrival to the release.',
  idle: 'Tile cycles waiting for slower tiles, or without work.',

  op: 'An op or a transfer. The repeats of a call are joined, and * stands for their numbers.',
  op_type: 'The op\'s kind, or the transfer\'s.',
  longest: 'The op or transfer with the most cycles, its repeats joined.',
  widest_gap: 'The op whose simulated cycles are furthest from its estimate.',
  op_cycles: 'How far its steps advanced the latest finish time of their tiles, on replica 0.',
  op_estimate: 'The planner\'s closed formulas. A phase that it does not price is 0.',
  gap: 'Simulated less estimated cycles, as a share of the estimate.',
  gap_cycles:
      'Simulated less estimated cycles. An op\'s phases add up to it, and so do its causes.',
  cause: 'The kind of work that does most to open the gap. One cause may lie in several phases.',
  temp_bytes: 'The most that its temporaries and exchange buffers take at once, on the worst tile.',
  temp_estimate: 'The planner\'s figure for its temporaries.',
  plan: 'The planner\'s choices. Slices and repeats show the first one\'s.',
  'cause.kernel_pricing':
      'The gap in compute sets: launches, alignment, and the estimator\'s quirks.',
  'cause.rearranging':
      'The gap in on-tile copies, in whichever phase: packing for an exchange, and the copies of rearrange. In a sparse layer, also the exchanges that change a layout. The JSON calls it rearranging.',
  'cause.exchange':
      'The gap in exchanges and transfers, in whichever phase: latency, waiting for other ports, paired tiles.',
  'cause.sync': 'The gap in barriers and the tests of loops, in whichever phase.',
  'cause.propagation': 'A sparse layer\'s shifts and computes for entries that spilt.',
  'cause.imbalance': 'What a sparse layer\'s slowest tile takes beyond the mean.',

  overflow_tile: 'The first of the tiles that need the most.',
  overflow_bytes: 'Its need less tile.memory.',
  overflow_tiles:
      'The tiles of one replica that need more than they have. They are red in the pictures below.',
  overflow_op: 'What runs at the moment when most of that tile is live.',
  users: 'What the fullest tile holds when most of it is live, largest first.',
  remedy: 'What fills the tile, and the kind of change that shrinks it.',
  trial: 'What came of compiling the workload again with other settings.',
  always_live: 'Variables that live from the start to the end, such as weights.',
  temporary: 'All other tensors and partial results.',
  exchange_buffers: 'Messages on their way out or in.',
  vertex_state: 'Each vertex\'s pointers and counts.',
  vertex_code: 'The code of each vertex type that the tile runs.',
  control_code: 'The code of each sync and compute set.',
  exchange_code: 'The code of each message that the tile sends or receives.',
  stacks: 'The stacks of the supervisor and the workers.',
  host_buffers: 'Buffers that stage transfers with the host and remote memory.',
  gaps: 'Addresses among the variables that are unused at the fullest moment.',

  cases: 'How many were compared. An op that took no cycles is left out.',
  mean_error:
      'The mean of the signed errors. An error is a share of the figure that it is judged by.',
  mean_absolute_error: 'The mean of the errors\' sizes.',
  median_absolute_error: 'The median of the errors\' sizes.',
  worst_error: 'The error that is largest in size.',
  rank_correlation: 'Spearman\'s: 1 if both put the cases in the same order.',
  cycles_off: 'Estimated less simulated cycles, summed over the cases.',
  figure: 'The path in the report that was measured.',
  study: 'The study\'s file.',
  source: 'Where the study says that its figures are from.',
  guard:
      'The study\'s tolerance: validate fails if the simulation\'s mean absolute error passes it. It catches drift, and is no claim of accuracy.',
  own_estimate: 'The cycles of the whole run by the study\'s own cost model.',
  path_estimate:
      'The planners\' figure for the same path. That of a whole run includes its transfers.',
  chosen_cycles: 'The simulated cycles with the plan of rank 0.',
  best_cycles: 'The least simulated cycles of any rank that fits.',
  vendor_cycles: 'The simulated cycles with the plan that the vendor\'s model chose.',
  corrected_cycles: 'The simulated cycles with the plan that the corrected model chose.',
  measured: 'The figure that the study gives.',
  simulated: 'The same figure in the point\'s report.',
  error: 'The difference from the figure that it is judged by, as a share of that.',
  regret: 'How much slower the planner\'s choice runs than the best of the ranks that fit.',
  gain:
      'Cycles of the vendor model\'s plan over those of the corrected model\'s. A mean is geometric.',
  fitted: 'The machine keys whose values were taken from these figures.',
  best_rank: 'The plan_rank that ran fastest.',
}));

/** @type {!Map<string, string>} Where a key with its underscores as spaces would mislead. */
const LABELS = new Map(Object.entries({
  host: 'host and remote',
  'cause.rearranging': 'copies',
  'load.io': 'IO',
  'load.link': 'links',
  'energy.sram': 'SRAM',
  'area.sram': 'SRAM',
}));

/** @param {string} key @return {string} Empty for a key that TERMS lacks. */
function definitionOf(key) { return TERMS.get(key) ?? ''; }
