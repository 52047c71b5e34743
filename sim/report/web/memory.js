// Memory over the tiles, and over the program.
'use strict';

/**
 * @param {!Array<number>} perTile @return {!Array<{x: number, y: number}>} Of too many, each
 *     stretch's fullest.
 */
function tilePoints(perTile) {
  const mostPoints = 3000;
  const stride = Math.ceil(perTile.length / mostPoints);
  const points = [];
  for (let first = 0; first < perTile.length; first += stride) {
    const stretch = perTile.slice(first, first + stride);
    points.push({x: first + stretch.indexOf(largestOf(stretch)), y: largestOf(stretch)});
  }
  return [...points, {x: perTile.length, y: perTile.at(-1)}];
}

/**
 * @param {!Array<!Object>} datasets @param {!Object} x @param {number}
 *     most @param {function(!Object): string} titleOf
 * @return {!Object} A Chart.js configuration.
 */
function bytesChart(datasets, x, most, titleOf) {
  const callbacks = {
    title: items => items.length > 0 ? titleOf(items[0].raw) : '',
    label: item => `${item.dataset.label}: ${sizeText(item.raw.y)}`,
  };
  return {
    type: 'line',
    data: {datasets},
    options: {
      elements: {point: {radius: 0}, line: {stepped: 'before'}},
      interaction: {mode: 'nearest', axis: 'x', intersect: false},
      scales: {x, y: sizeAxis(most)},
      plugins: {tooltip: {callbacks}},
    },
  };
}

/** @param {string} colour @return {!Object} */
function asArea(colour) {
  return {fill: true, borderColor: colour, backgroundColor: `${colour}33`, borderWidth: 1};
}

/** @param {!Object} report @return {!HTMLElement} */
function tileMemorySection({memory, machine}) {
  const tiles = memory.per_tile.length;
  const capacity = machine.tile.memory;
  const datasets = [
    {label: 'need', data: tilePoints(memory.per_tile), ...asArea(SERIES[0])},
    {
      label: 'capacity',
      data: [{x: 0, y: capacity}, {x: tiles, y: capacity}],
      ...inColour(INK.warning)
    },
  ];
  const x = axis(
      tiles > machine.tiles ? 'tile, through a replica\'s chips' : 'tile', withCommas,
      {min: 0, max: tiles});
  const most = Math.max(capacity, memory.peak_tile_bytes);
  const categories =
      Object.entries(memory.categories).map(([key, amount], position) => ({
                                              key,
                                              amount,
                                              text: sizeText(amount),
                                              colour: [...SERIES, INK.strong, INK.faint][position],
                                            }));
  return section(
      'Memory per tile', 'What each tile needs. The bar divides the fullest tile\'s need.',
      chart(() => bytesChart(datasets, x, most, point => `tile ${point.x}`)).element,
      stackedBar(categories));
}

/** @param {!Array<!Object>} live @param {!Array<!Object>} users @return {!HTMLElement} */
function liveBytesSection(live, users) {
  const mostUsers = 5;
  const series = figure => live.map(point => ({...point, x: point.moment, y: point[figure]}));
  const datasets = [
    {label: 'mean tile', data: series('mean'), ...inColour(SERIES[1]), borderWidth: 1.5},
    {label: 'fullest tile', data: series('fullest'), ...asArea(SERIES[0])},
  ];
  const x = axis('step of the program', withCommas, {min: 0, max: live.at(-1).moment});
  x.ticks.precision = 0;
  const most = largestOf(live.map(point => Math.max(point.fullest, point.mean)));
  const titleOf =
      point => [point.op, point.phase].filter(Boolean).join(': ') || `step ${point.moment}`;
  const largest =
      users.slice(0, mostUsers).map(({name, bytes}) => make('span', `${name} ${sizeText(bytes)}`));
  return section(
      'Live bytes over the program',
      'The variables that are live at each step, without code or stacks.',
      chart(() => bytesChart(datasets, x, most, titleOf)).element,
      make(
          'div.legend',
          defined(
              'Largest at the peak, with code:',
              'What the fullest tile holds when most of it is live.'),
          ...largest));
}
