// What the phases of ops, and the figures of their plans, mean. Each planner's page in docs/ says
// more.
'use strict';

const PHASES = new Map(Object.entries({
  rearrange: 'An input is moved into the layout that the op wants, by syncs, exchanges and copies.',
  broadcast: 'Each tile fetches what it needs of a smaller input.',
  compute: 'The tiles run the op\'s kernel on what they hold.',
  cast_inputs: 'Inputs are cast to the type that the kernel reads.',
  cast_result: 'The result is cast back to its own type.',
  cast: 'The partial sums are cast to the result\'s type.',
  exchange:
      'The tiles send one another the data that the kernel needs, with the sync and any packing.',
  multiply: 'The kernel multiplies.',
  reduce: 'Tiles that hold partial sums of the same outputs add them up.',
  serial: 'Each serial round copies its slices in and its sums out.',
  call: 'Data are copied into and out of code that repeats share.',
  bias: 'The bias is added.',
  expand: 'Each window of the image is copied out, for a dense product.',
  halo: 'The image is copied into bricks, with the pixels around each.',
  pool: 'The kernel pools each window.',
  spread: 'A strided layer\'s gradient is copied among zeros.',
  transpose: 'Each block of the sparse weights is transposed.',
  regroup: 'Slices are reordered for the weight gradient\'s kernel.',
  move: 'Parts of the batch, or the buckets, go round the tiles of a cell.',
  propagation: 'Buckets shift between cells, for the entries that spilt.',
  max: 'The largest element of each line is found.',
  subtract: 'A figure of each line is subtracted from its elements.',
  exp: 'Each element is exponentiated.',
  sum: 'Each line is summed.',
  normalise: 'Each element is scaled by its line\'s inverse sum or deviation.',
  mean: 'The mean of each line is taken.',
  centre: 'The mean is subtracted.',
  variance: 'The variance of each line is taken.',
  statistics: 'The moments of each line are taken in one reduction.',
  scale: 'Each element is multiplied by the norm\'s scale.',
  whiten: 'The input is centred and scaled again, for the gradient.',
  parameters: 'The gradients of the scale and the bias are summed.',
  pick: 'The logit of each label is picked out.',
  loss: 'The picked logit is taken from the logarithm of the sum.',
  indices: 'Each tile receives the indices of its lookups.',
  slice: 'Each tile copies out the rows that it holds.',
  select: 'The candidates for each lookup meet on one tile, which keeps the right one.',
  place: 'The slices are laid out row by row.',
  gather: 'The listed elements are copied out.',
  update: 'Each tile changes the rows that the indices hit.',
  search: 'Each tile finds the largest elements of its part.',
  merge: 'The tiles\' candidates are merged.',
  append: 'New elements are written into the cache.',
  copy: 'Data are copied within each tile.',
  transfer: 'Data move on or off the chip, or between chips, with their sync and latency.',
  link: 'Data cross the links between chips.',
  swap: 'The working state is swapped with that of the next request.',
  stash: 'Activations are copied into the ring where they wait for the backward pass.',
  restore: 'Activations are copied back out of their ring.',
  reduce_scatter: 'Shards pass between the replicas and are added, until each has the sum of one.',
  all_gather: 'Shards pass between the replicas, until each has them all.',
  between_domains: 'Shards are summed between link domains, through the gateways.',
}));

const PHASE_PREFIXES = new Map(Object.entries({
  local: 'In a reduction\'s first stage, on the tiles that hold the input',
  middle: 'In a reduction\'s middle stages',
  final: 'In a reduction\'s last stage, on the tiles that hold the result',
  grad_input: 'For the gradient of the input',
  grad_weights: 'For the gradient of the weights',
}));

/** @param {string} name As in "final.copy". @return {string} Empty if it is not known. */
function phaseDefinition(name) {
  const words = name.split('.');
  const meaning = PHASES.get(words.at(-1)) ?? '';
  const within = words.length > 1 && PHASE_PREFIXES.get(words[0]);
  return within && meaning ? `${within}: ${meaning[0].toLowerCase()}${meaning.slice(1)}` : meaning;
}

/** A key may have a meaning for one family of plans, as in "sparse partition". */
const PLAN_FIGURES = new Map(Object.entries({
  cost_model: 'The formulas that chose the plan and gave the estimate.',
  groups: 'How many independent products the op has.',
  group_split: 'Into how many parts the groups are split over the tiles.',
  shape: 'The product\'s [m, k, n].',
  padded_shape: 'The shape in whole grains. The excess takes time, and is no useful work.',
  kernel: 'Which loop runs on the tiles.',
  input: 'The type in which the kernel reads its operands.',
  partials: 'The type of the partial sums.',
  swapped: 'Whether n streams and m is held. The result then lies transposed.',
  partition: 'The parallel splits of [m, k, n].',
  tiles: 'How many tiles have work.',
  serial: 'The rounds over [m, k, n], which run in turn to save memory.',
  serial_taps: 'The rounds over the window\'s [rows, columns].',
  form: 'How the layer runs: as windows, or as a dense product.',
  grains: 'The [groups, input channels, output channels] that the kernel takes at once.',
  merged_groups: 'How many groups became one.',
  'window partition': 'The parallel splits of [batch, groups, inputs, outputs, rows, columns].',
  'window serial': 'The rounds over [inputs, outputs], which run in turn to save memory.',
  'sparse shape': 'The weights\' [out, in / groups].',
  'sparse partition': 'The splits of each group\'s rows, columns and batch: x, y and z.',
  nonzeros: 'The stored elements of all groups.',
  grouping: 'The grains of the groups, x, y and z.',
  start_indices: 'Where each part of that dimension begins.',
  methods: 'The kernel of each pass that the buckets serve.',
  initial_distribution:
      'How many partitions of each dimension share their buckets before the first compute.',
  mappings:
      'The order in which that pass lays the groups, x, y and z over the tiles. Rank 0 varies slowest.',
  grad_weights_exchange_buckets:
      'Whether the weight gradient moves the buckets, and not the batch.',
  shared_buckets: 'Whether the input gradient uses the forward pass\'s buckets.',
  use_dense: 'Whether the layer runs as dense products.',
  dense_estimate_cycles: 'The estimate of the same layer as dense products.',
  nz_per_bucket: 'The values that a bucket was planned to hold.',
  meta_info_per_bucket: 'The words of positions that a bucket was planned to hold.',
  grad_input_meta_info_per_bucket: 'The words of positions in a bucket of the input gradient.',
  stored: 'A bucket\'s size as it was enlarged to hold the pattern.',
  overflow: 'How far the loops for spilt entries go along x, y and z.',
  visits: 'The visits to other cells, for spilt entries.',
  spilt_nonzeros: 'The elements that lie in other cells than their own.',
  static: 'The layer is planned for its pattern.',
  'static shape': 'The weights\' [out, in / groups].',
  'static partition': 'The parts of the batch, and the most bands of columns.',
  block: 'The edge of the blocks that the kernels use.',
  'parts.batch': 'The size of each part of the batch, with its padding.',
  'parts.tiles': 'The tiles of each part of the batch.',
  'bands.columns': 'Each band\'s columns that have entries.',
  'bands.entries': 'Each band\'s entries.',
  'bands.tiles': 'Each band\'s tiles, in the first part of the batch.',
  pruned: 'How many nearly empty rows or columns the planner leaves out of its figures.',
  tiles_used: 'The tiles that have entries.',
  most_entries_per_tile: 'The most entries on one tile.',
  resident_values: 'Whether the values lie where they are used.',
  rows: 'How many elements are reduced into each result.',
  columns: 'How many results there are.',
  stages: 'The reduction\'s stages, in order.',
  merged_group: 'Which merged set of its group the reduction is in.',
  worker_quota: 'The workers of that set.',
  vertices: 'How many vertices of that kind its whole group runs.',
  in_place: 'Whether the result overwrites an input.',
  messages: 'How many messages the exchange has.',
  method: 'How the shards pass between the replicas.',
  rounds: 'How many transfers over the links follow one another.',
  shard_elements: 'The elements of one member\'s shard.',
  domain_groups: 'How many link domains the group spans.',
  merged: 'How many collectives run as this one.',
  parts: 'Over how many tiles each line is split.',
  row_parts: 'Into how many parts the table\'s rows are split.',
  lookup_parts: 'Into how many parts the lookups are split, each with a copy of the table.',
}));

/** @param {!Object} plan @param {string} name A dotted key of it. @return {string} */
function planDefinition(plan, name) {
  const marks = {static: 'static', sparse: 'nonzeros', window: 'grains'};
  const family = Object.keys(marks).find(key => marks[key] in plan);
  const keys = [`${family} ${name}`, name, name.split('.')[0]];
  return PLAN_FIGURES.get(keys.find(key => PLAN_FIGURES.has(key))) ?? '';
}
