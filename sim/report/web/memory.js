// Memory over the tiles, and over the program.
'use strict';

// Many points share a pixel, so a hover takes the tallest of those near it.
Chart.Interaction.modes.tallest = (plot, event) => {
  const reach = 5;
  const {x} = Chart.helpers.getRelativePosition(event, plot);
  const items =
      plot.getDatasetMeta(0).data.map((element, index) => ({element, index, datasetIndex: 0}));
  const near = items.filter(({element}) => Math.abs(element.x - x) <= reach);
  if (near.length > 0) {
    return [largestBy(near, ({element}) => -element.y)];
  }
  return items.filter(({element}) => element.x <= x).slice(-1);
};

/**
 * A point for each tile. If there are too many, each group of tiles gives only its fullest.
 * @param {!Array<number>} perTile @return {!Array<{x: number, y: number, tile: number}>}
 */
function tilePoints(perTile) {
  const mostPoints = 3000;
  const stride = Math.ceil(perTile.length / mostPoints);
  const points = [];
  for (let first = 0; first < perTile.length; first += stride) {
    const stretch = perTile.slice(first, first + stride);
    points.push(
        {x: first, y: largestOf(stretch), tile: first + stretch.indexOf(largestOf(stretch))});
  }
  return [...points, {...points.at(-1), x: perTile.length}];
}

/**
 * @param {!Array<!Object>} datasets The first is the one that a hover reads.
 * @param {!Object} x A scale. @param {number} capacity
 * @param {{title: function(!Object): string, lines: function(!Object): !Array<string>}} hover
 * @return {!Object} A Chart.js configuration.
 */
function bytesChart(datasets, x, capacity, hover) {
  const limit = {
    label: 'capacity',
    data: [x.min, x.max].map(end => ({x: end, y: capacity})),
    ...inColour(themed('warning')),
    borderWidth: 1.5,
  };
  const callbacks = {
    title: ([item]) => item ? hover.title(item.raw) : '',
    label: item => hover.lines(item.raw)
  };
  return {
    type: 'line',
    data: {datasets: [...datasets, limit]},
    options: {
      elements: {point: {radius: 0}, line: {stepped: 'before'}},
      interaction: {mode: 'tallest', intersect: false},
      scales: {x, y: sizeAxis('', {beginAtZero: true, grace: '4%'})},
      plugins: {tooltip: {callbacks, displayColors: false}},
    },
  };
}

/** @param {string} colour @return {!Object} */
function asArea(colour) {
  return {fill: true, borderColor: colour, backgroundColor: `${colour}33`, borderWidth: 1};
}

/**
 * @param {string} label @param {!Array<!Object>} points @return {!Array<!Object>} Red dots, if
 *     any.
 */
function overDatasets(label, points) {
  const style = {
    ...inColour(themed('warning')),
    showLine: false,
    pointRadius: 2.5,
    borderWidth: 0,
    clip: false,
    order: -1
  };
  return points.length > 0 ? [{label, data: points, ...style}] : [];
}

/** @param {number} bytes @param {number} capacity @return {string} */
function needText(bytes, capacity) {
  return `needs ${sizeText(bytes)}${
      bytes > capacity ? `: ${counted(bytes - capacity, 'byte')} over` : ''}`;
}

/** @param {!Object} report @return {!HTMLElement} */
function tileMemorySection(report) {
  const {memory, machine} = report;
  const tiles = memory.per_tile.length;
  const capacity = machine.tile.memory;
  const points = tilePoints(memory.per_tile);
  const title = tiles > machine.tiles ? 'tile, through a replica\'s chips' : 'tile';
  const configure = () => bytesChart(
      [
        {label: 'need', data: points, ...asArea(SERIES[0])},
        ...overDatasets(
            'tiles that are over', points.slice(0, -1).filter(point => point.y > capacity))
      ],
      axis(title, withCommas, {min: 0, max: tiles}), capacity, {
        title: point => tileText(report, point.tile),
        lines: point => [needText(point.y, capacity)]
      });
  return section(
      'Memory per tile', 'What each tile needs at its fullest.',
      chart('Memory per tile', configure).element, categoryBar(report));
}

/** @param {!Object} report @param {!Array<!Object>} live @return {!HTMLElement} */
function liveBytesSection({memory, machine}, live) {
  const mostUsers = 5;
  const capacity = machine.tile.memory;
  const overhead = memory.peak_tile_bytes - largestOf(live.map(point => point.fullest));
  const series = valueOf => live.map(point => ({...point, x: point.moment, y: valueOf(point)}));
  const needs = series(point => point.fullest + overhead);
  const lines = point =>
      [needText(point.y, capacity), `its variables: ${sizeText(point.fullest)}`,
       `a mean tile's: ${sizeText(point.mean)}`];
  const configure = () => {
    const x = axis('statement of the program', withCommas, {min: 0, max: live.at(-1).moment});
    x.ticks.precision = 0;
    const datasets = [
      {label: 'fullest tile', data: needs, ...inColour(themed('ink')), borderWidth: 1},
      {label: 'its variables', data: series(point => point.fullest), ...asArea(SERIES[0])},
      {
        label: 'a mean tile\'s',
        data: series(point => point.mean),
        ...inColour(SERIES[1]),
        borderWidth: 1.5
      },
      ...overDatasets('over', needs.filter(point => point.y > capacity)),
    ];
    return bytesChart(datasets, x, capacity, {title: momentText, lines});
  };
  return section(
      'Live bytes over the program',
      `The top line adds the ${sizeText(overhead)} of code, stacks and gaps that the peak has.`,
      chart('Live bytes', configure).element,
      make(
          'div', make('h3', term('users', 'Largest at the peak')),
          make('div.legend', ...userFacts(data.users.slice(0, mostUsers)))));
}
