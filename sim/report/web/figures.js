// Formatting of numbers, and small helpers for lists.
'use strict';

/** @param {number} value @return {string} */
function withCommas(value) { return Math.round(value).toLocaleString('en-US'); }

/** @param {number} number @param {string} noun @return {string} */
function counted(number, noun) { return `${withCommas(number)} ${noun}${number === 1 ? '' : 's'}`; }

/** @param {number} value @return {string} */
function threeFigures(value) { return String(Number(value.toPrecision(3))); }

/** @param {?number} value @return {string} A large one whole, and any other to four figures. */
function figureText(value) {
  if (value === null) {
    return '–';
  }
  return Math.abs(value) >= 1000 ? withCommas(value) : String(Number(value.toPrecision(4)));
}

/** @param {number} value @param {string} unit @return {string} As in "9.28 µs". */
function siText(value, unit = '') {
  const prefixes = ['p', 'n', 'µ', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
  const plain = prefixes.indexOf('');
  const thousands = value === 0 ? 0 : Math.floor(Math.log10(Math.abs(threeFigures(value))) / 3);
  const power =
      Math.max(-plain, Math.min(thousands, unit === 's' ? 0 : prefixes.length - plain - 1));
  return `${threeFigures(value / 1000 ** power)} ${prefixes[power + plain]}${unit}`.trim();
}

/** @param {number} bytes @return {string} */
function sizeText(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
  const power = bytes < 1 ? 0 : Math.floor(Math.log2(bytes) / 10);
  return `${threeFigures(bytes / 1024 ** power)} ${units[power]}`;
}

/** @param {?number} share @return {string} */
function percentText(share) {
  return share !== null && Number.isFinite(share) ? `${(100 * share).toFixed(1)}%` : '–';
}

/** @param {?number} share @return {string} With its sign. */
function changeText(share) {
  return (share > 0 && Number.isFinite(share) ? '+' : '') + percentText(share);
}

/** @param {number} value @return {string} */
function signedText(value) { return (value > 0 ? '+' : '') + withCommas(value); }

/** @param {string} text @return {string} As a sentence. */
function sentence(text) { return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`; }

/**
 * @param {number} least @return {number} The first of 1, 2, 5, 10, 20 and so on that is no less.
 */
function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * [1, 2, 5, 10].find(times => decade * times >= least);
}

/** @param {number} step @param {number} least @param {number} most @return {!Array<number>} */
function multiplesOf(step, least, most) {
  const first = Math.ceil(least / step);
  return Array.from({length: Math.floor(most / step) - first + 1}, (_, i) => (first + i) * step);
}

/**
 * @template T
 * @param {!Array<T>} items @param {function(T): number} sizeOf @return {T} The first of the
 *     largest.
 */
function largestBy(items, sizeOf) { return items.reduce((a, b) => sizeOf(b) > sizeOf(a) ? b : a); }

/** @param {string} key @return {string} */
function spaced(key) { return key.replaceAll('_', ' '); }

/** @param {string} status @param {number} count Of points. @return {string} As in "2 errors". */
function statusText(status, count) {
  const plurals = {does_not_fit: 'do not fit', error: 'errors'};
  return `${withCommas(count)} ${(count !== 1 && plurals[status]) || spaced(status)}`;
}

/** @param {!Array<number>} values @return {number} */
function sumOf(values) { return values.reduce((sum, value) => sum + value, 0); }

/** @param {!Array<number>} values @return {number} */
function largestOf(values) {
  return values.reduce((largest, value) => Math.max(largest, value), 0);
}

/**
 * @template T
 * @param {!Array<T>} items @param {function(T, number): *} keyOf
 * @return {!Map<*, !Array<T>>} In the order of first appearance.
 */
function grouped(items, keyOf) {
  const groups = new Map();
  items.forEach((item, position) => {
    const key = keyOf(item, position);
    if (!groups.has(key)) {
      groups.set(key, []);
    }
    groups.get(key).push(item);
  });
  return groups;
}
