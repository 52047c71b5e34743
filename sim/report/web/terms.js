// What each figure means, for hovering. docs/reports.md and docs/studies.md say more.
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
  bound: 'What is busy for longest: work on the chip, the host link, remote memory or chip links.',
  hidden: 'Time in host and remote transfers during which the same chip did other work.',
  status: 'ok; does_not_fit; no_plan, if a planner found none; or error.',
  reason: 'Why the point is not ok.',
  point: 'Its position in the study. Its report is points/POINT/report.json.',
  front:
      'The points that fit, and that no other beats in time or memory without losing in the other.',

  compute: 'Cycles in a compute set or an on-tile copy, launch included.',
  exchange: 'Cycles between a sync\'s release and the tile\'s own last word.',
  host: 'Cycles in a transfer with the host or remote memory.',
  link: 'Cycles in a transfer with another chip.',
  sync: 'Cycles in a barrier, from the last tile\'s arrival to the release.',
  idle: 'Cycles waiting for slower tiles, or without work.',

  op: 'An op or a transfer. The repeats of a call are joined, and * stands for their numbers.',
  op_cycles: 'How far its steps advanced the latest finish time of their tiles, on replica 0.',
  op_estimate: 'The planner\'s closed formulas. A phase that it does not price is 0.',
  gap: 'Simulated less estimated cycles, as a share of the estimate.',
  cause: 'What does most to open the gap, in cycles.',
  temp_bytes: 'The most that its temporaries and exchange buffers take at once, on the worst tile.',
  temp_estimate: 'The planner\'s figure for its temporaries.',
  plan: 'The planner\'s choices. Slices and repeats show the first one\'s.',
  'cause.kernel_pricing':
      'The gap in compute sets: launches, alignment, and the estimator\'s quirks.',
  'cause.rearranging': 'The gap in moving data into the layout that an op wants.',
  'cause.exchange': 'The gap in exchanges: latency, waiting for other ports, paired tiles.',
  'cause.sync': 'The gap in barriers, and in the tests of loops.',
  'cause.propagation': 'A sparse layer\'s shifts and computes for entries that spilt.',
  'cause.imbalance': 'What a sparse layer\'s slowest tile takes beyond the mean.',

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
  measured: 'The figure that the study gives.',
  simulated: 'The same figure in the point\'s report.',
  error: 'The difference from the measurement, as a share of that.',
  regret: 'How much slower the planner\'s choice runs than the best of the ranks that fit.',
  gain:
      'Cycles of the vendor model\'s plan over those of the corrected model\'s. A mean is geometric.',
  fitted: 'The machine keys whose values were taken from these figures.',
  best_rank: 'The plan_rank that ran fastest.',
}));
