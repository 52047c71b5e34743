// Why a workload does not fit.
'use strict';

/** @param {!Object} report @param {number} tile Through a replica's chips. @return {string} */
function tileText({memory, machine}, tile) {
  const own = `tile ${tile % machine.tiles}`;
  return memory.per_tile.length > machine.tiles ?
      `${own} of chip ${Math.floor(tile / machine.tiles)}` :
      own;
}

/**
 * The name of a moment in the chart of live bytes: its op and phase, or else its number.
 * @param {!Object} moment @return {string}
 */
function momentText({op, phase, moment}) {
  return [op, phase].filter(Boolean).join(': ') || `statement ${moment}`;
}

/** @param {!Array<!Object>} users @return {!Array<!HTMLElement>} */
function userFacts(users) {
  return users.map(({name, bytes}) => make('span.fact', `${name} `, make('b', sizeText(bytes))));
}

/** @param {!Object} report A run's. @return {!Array<!Array<Content>>} */
function overflowFindings(report) {
  const {memory: {per_tile, peak_tile, peak_tile_bytes}, machine} = report;
  const capacity = machine.tile.memory;
  const over = per_tile.filter(bytes => bytes > capacity).length;
  const peak = data.live && largestBy(data.live, moment => moment.fullest);
  return [
    [
      term('overflow_tile', 'Fullest'),
      `${tileText(report, peak_tile)} needs ${counted(peak_tile_bytes, 'byte')}, and has ${
          withCommas(capacity)}`
    ],
    [term('overflow_bytes', 'Over by'), make('b', counted(peak_tile_bytes - capacity, 'byte'))],
    [term('overflow_tiles', 'Tiles over'), `${withCommas(over)} of ${withCommas(per_tile.length)}`],
    ...peak ? [[term('overflow_op', 'During'), momentText(peak)]] : [],
    [term('users', 'It holds'), ...userFacts(data.users)],
  ];
}

/** @param {!Object} report @return {Content} */
function overflowSection(report) {
  if (!data.overflow) {
    return '';
  }
  const {message, cause, trial} = data.overflow;
  const isRun = 'cycles' in report;
  const rows = isRun ? overflowFindings(report) : [];
  rows.push([term('remedy', 'Remedy'), sentence(cause)]);
  if (trial) {
    rows.push([term('trial', 'Tried'), make('b', trial)]);
  }
  const caption =
      isRun ? 'The times on this page are those of a chip with enough memory.' : `It ${message}.`;
  const element = section('It does not fit', caption, findings(rows));
  element.classList.add('alarm');
  return element;
}
