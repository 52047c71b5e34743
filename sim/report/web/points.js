// The points of a sweep or a search, and the figures of each.
'use strict';

/** @typedef {{index: number, cells: !Map<string, string>, digest: string}} Point */

/** @type {!Array<Point>} */
const points = data.rows.map(
    ([index, cells, digest]) =>
        ({index, digest, cells: new Map(data.columns.map((name, i) => [name, cells[i]]))}));
const pointsByIndex = new Map(points.map(point => [point.index, point]));
const formulas = new Map(data.formulas);
const varied = data.axes.filter(({size}) => size > 1);

/**
 * The columns of figures that some point has: the study's own, then the chief ones, then the rest.
 */
const results =
    [...new Set([
      ...formulas.keys(), 'cycles', 'seconds', 'energy.joules', 'energy.watts', 'area.mm2',
      'peak_tile_bytes', ...data.columns
    ])].filter(name => !data.keys.includes(name) && name !== 'status' && name !== 'reason')
        .filter(name => formulas.has(name) || points.some(point => point.cells.get(name)));

/** @param {Point} point @return {boolean} */
function fits(point) { return point.cells.get('status') === 'ok'; }

/** @param {Point} point @param {string} name A result. @return {?number} */
function valueOf(point, name) {
  return point.cells.get(name) ? Number(point.cells.get(name)) : null;
}

/**
 * @param {string} text As in "624 KiB" or "7.1 GB/s". @return {?number} In bytes, hertz and so on.
 */
function quantityOf(text) {
  const [, number, prefix, unit] =
      text.match(
          /^([-+]?[\d.]+(?:e[-+]?\d+)?) *(?:([pnuµμmkKMGT]i?)?(B\/s|b\/s|B|Hz|s|J|W|mm2))?$/) ??
      [];
  const powers = {p: -4, n: -3, u: -2, µ: -2, μ: -2, m: -1, k: 1, K: 1, M: 2, G: 3, T: 4};
  const scale = prefix ? (prefix.endsWith('i') ? 1024 : 1000) ** powers[prefix[0]] : 1;
  const quantity = Number(number) * scale / (unit === 'b/s' ? 8 : 1);
  return Number.isFinite(quantity) ? quantity : null;
}

/**
 * @param {string} key @return {boolean} Whether all its values are numbers, with or without units.
 */
function isNumeric(key) {
  return key !== 'label' &&
      points.every(({cells}) => cells.get(key) === '' || quantityOf(cells.get(key)) !== null);
}

/**
 * The keys that name the choices of an axis: its label if it has one, or else all its keys.
 * @param {!Object} swept An axis. @return {!Array<string>}
 */
function leadingKeys({keys}) { return keys.includes('label') ? ['label'] : keys; }

/**
 * A key's last word, or as many words as tell it from the other keys. A machine key outside `tile`
 * keeps its section, since several sections have a `bandwidth` or a `latency`.
 * @param {string} key @return {string}
 */
function shortKey(key) {
  const words = key.split('.');
  const keepsPart = words[0] === 'machine' && words.length > 2 && words[1] !== 'tile';
  const endings = words.map((_, i) => words.slice(-1 - i).join('.')).slice(keepsPart ? 1 : 0);
  const isOwn = ending => data.keys.every(other => other === key || !other.endsWith(`.${ending}`));
  return endings.find(isOwn) ?? key;
}

const shortKeys = new Map(data.keys.map(key => [key, shortKey(key)]));

/**
 * A point's values on some axes, as in "tiles 64, batch 8".
 * @param {Point} point @param {!Array<!Object>} axes @return {string}
 */
function describe(point, axes = varied) {
  const said = [...new Set(axes.flatMap(leadingKeys))].filter(key => point.cells.get(key) !== '');
  return said.map(key => (key === 'label' ? '' : `${shortKeys.get(key)} `) + point.cells.get(key))
      .join(', ');
}

/** @param {string} name A result. @return {function(number): string} */
function formatOf(name) {
  const units = new Map([['seconds', 's'], ['energy.joules', 'J'], ['energy.watts', 'W']]);
  if (units.has(name)) {
    return value => siText(value, units.get(name));
  }
  return name === 'peak_tile_bytes' ? sizeText : figureText;
}

/** @param {string} name A result. @param {!Object} more @return {!Object} A Chart.js scale. */
function resultAxis(name, more = {}) {
  const format = formatOf(name);
  const brief = value =>
      format === figureText && Math.abs(value) >= 1e9 ? siText(value) : format(value);
  return name === 'peak_tile_bytes' ? sizeAxis(name, more) : axis(name, brief, more);
}

/**
 * A scale's type, which is logarithmic if an outlier would flatten the other values.
 * @param {!Array<?number>} values @return {!Object}
 */
function scaleTypeFor(values) {
  const known = values.filter(value => value !== null);
  const most = largestOf(known);
  const isWide = known.every(value => value > 0) && known.some(value => value < most / 10);
  return {type: isWide ? 'logarithmic' : 'linear'};
}

/** @param {string} name A column. @return {Content} */
function headingOf(name) {
  if (formulas.has(name)) {
    return defined(name, `The study's own column: ${formulas.get(name)}`);
  }
  return data.keys.includes(name) ? defined(shortKeys.get(name), `The swept key ${name}.`) :
                                    term(name, name);
}
