// The page of a sweep: any result against any swept key, and the Pareto front.
'use strict';

/** @typedef {{index: number, cells: !Map<string, string>, isOnFront: boolean}} Point */

const front = new Set(data.front);

/** @type {!Array<Point>} */
const points = data.rows.map(([index, cells]) => ({
                               index,
                               cells: new Map(data.columns.map((name, i) => [name, cells[i]])),
                               isOnFront: front.has(index),
                             }));
const results = data.columns.filter(
    name => !data.keys.includes(name) && name !== 'status' && name !== 'reason');
const varied = data.axes.filter(({size}) => size > 1);
const fitting = points.filter(point => point.cells.get('status') === 'ok');

/** @param {Point} point @param {string} name @return {?number} */
function valueOf(point, name) {
  return point.cells.get(name) === '' ? null : Number(point.cells.get(name));
}

/**
 * @param {Point} point @param {!Array<!Object>} axes @return {string} What it chooses on those
 *     axes.
 */
function describe(point, axes) {
  const keys = axes.flatMap(({keys}) => keys.includes('label') ? ['label'] : keys);
  const said = [...new Set(keys)].filter(key => point.cells.get(key) !== '');
  return said
      .map(key => (key === 'label' ? '' : `${key.split('.').at(-1)} `) + point.cells.get(key))
      .join(', ');
}

/** @param {string} name @return {function(number): string} */
function formatOf(name) {
  return {seconds: value => siText(value, 's'), peak_tile_bytes: sizeText}[name] ??
      (value => Math.abs(value) >= 1e5 ? siText(value) : figureText(value));
}

/** @param {string} key @return {!Object} A Chart.js scale with a tick at each swept value. */
function keyAxis(key) {
  const mostTicks = 12;
  const labels = [...new Set(points.map(point => point.cells.get(key)))].filter(Boolean);
  const values = labels.map(Number).sort((a, b) => a - b);
  if (!values.every(Number.isFinite)) {
    return {type: 'category', labels, offset: true, title: {display: true, text: key}};
  }
  const isWide = values[0] > 0 && values.at(-1) >= 8 * values[0];
  const scale = axis(
      key, figureText,
      {type: isWide ? 'logarithmic' : 'linear', min: values[0], max: values.at(-1)});
  if (values.length <= mostTicks) {
    scale.afterBuildTicks = built => built.ticks = values.map(value => ({value}));
    scale.ticks.callback = figureText;
  }
  return scale;
}

/** @param {Point} point @return {string} A point that does not fit is a cross. */
function markOf(point) { return point.cells.get('status') === 'ok' ? 'circle' : 'crossRot'; }

/**
 * @param {string} key @param {string} result @param {string} scale @return {!Object} A Chart.js
 *     configuration.
 */
function plotOf(key, result, scale) {
  const mostLines = 12;
  const x = keyAxis(key);
  const others = varied.filter(({keys}) => !keys.includes(key));
  const shown =
      points.filter(point => valueOf(point, result) !== null && point.cells.get(key) !== '');
  const lines = grouped(shown, point => describe(point, others));
  const groups = lines.size <= mostLines ? [...lines] : [['', shown]];
  const datasets = groups.map(([label, own], position) => {
    const xOf = point => x.type === 'category' ? point.cells.get(key) : valueOf(point, key);
    const dots = own.map(point => ({x: xOf(point), y: valueOf(point, result), point}));
    const isLine = lines.size <= mostLines && new Set(dots.map(dot => dot.x)).size === dots.length;
    dots.sort((a, b) => x.type === 'category' ? 0 : a.x - b.x);
    return {
      label,
      data: dots,
      showLine: isLine,
      pointStyle: dots.map(dot => markOf(dot.point)),
      pointRadius: 4,
      clip: false,
      borderDash: position < SERIES.length ? [] : [5, 4],
      ...inColour(seriesColour(position)),
    };
  });
  const label = ({raw}) =>
      `${describe(raw.point, varied)}: ${figureText(raw.y)} (${raw.point.cells.get('status')})`;
  const y = axis(result, formatOf(result), {type: scale, beginAtZero: scale === 'linear'});
  const plugins = {
    legend: {display: groups.length > 1},
    tooltip: {callbacks: {label, title: () => ''}}
  };
  return {type: 'line', data: {datasets}, options: {layout: {padding: 8}, scales: {x, y}, plugins}};
}

/** @return {Content} */
function plotSection() {
  const keys = [...new Set([...varied].reverse().flatMap(({keys}) => keys))];
  if (keys.length === 0) {
    return '';
  }
  const redraw = () => plot.redraw();
  const choices = [
    chooser('Against', keys, redraw), chooser('Plot', results, redraw),
    chooser('Scale', ['linear', 'logarithmic'], redraw)
  ];
  choices[1].select.value = data.formulas[0]?.[0] ?? 'cycles';
  const plot = chart(() => plotOf(...choices.map(({select}) => select.value)), 'div.chart.tall');
  const [key, result, scale] = choices.map(({element}) => element);
  return section(
      'Results', 'A line for each choice of the other axes. A cross does not fit in memory.',
      make('div.controls', result, key, scale), plot.element);
}

/** @return {!HTMLElement} */
function paretoSection() {
  const dotsOf = own =>
      own.map(
             point => ({x: valueOf(point, 'peak_tile_bytes'), y: valueOf(point, 'seconds'), point}))
          .sort((a, b) => a.x - b.x);
  const rest = points.filter(point => !point.isOnFront && valueOf(point, 'seconds') !== null);
  const datasets = [
    {
      label: 'the front',
      data: dotsOf(points.filter(point => point.isOnFront)),
      showLine: true,
      stepped: 'before',
      pointRadius: 5,
      ...inColour(SERIES[0])
    },
    {
      label: 'the others',
      data: dotsOf(rest.filter(point => markOf(point) === 'circle')),
      ...inColour(INK.faint)
    },
    {
      label: 'do not fit',
      data: dotsOf(rest.filter(point => markOf(point) !== 'circle')),
      pointStyle: 'crossRot',
      pointRadius: 5,
      ...inColour(INK.warning)
    },
  ].filter(dataset => dataset.data.length > 0);
  const label = ({raw}) => `${describe(raw.point, varied)}: ${siText(raw.y, 's')}, ${
      sizeText(raw.x)} (${raw.point.cells.get('status')})`;
  const x = axis('the fullest tile', sizeText, {grace: '5%'});
  const options = {
    scales: {x, y: axis('time', formatOf('seconds'), {grace: '5%'})},
    plugins: {tooltip: {callbacks: {label}}}
  };
  return section(
      'Time against memory',
      make(
          'span', 'The ', term('front', 'Pareto front'),
          ' is marked here, and with ★ in the table.'),
      chart(() => ({type: 'scatter', data: {datasets}, options}), 'div.chart.tall').element);
}

/** @return {!HTMLElement} */
function pointsSection() {
  const names = [...data.keys, 'status', ...results, 'reason'];
  const headingOf = name => {
    if (data.formulas.some(([column]) => column === name)) {
      return defined(name, data.formulas.find(([column]) => column === name)[1]);
    }
    return TERMS.has(name) && !data.keys.includes(name) ? term(name, name) : name;
  };
  const kinds = names.map(name => results.includes(name) ? 'n' : 't').join('');
  const cellsOf = point =>
      [`${point.index}${point.isOnFront ? ' ★' : ''}`,
       ...names.map(
           name =>
               results.includes(name) ? figureText(valueOf(point, name)) : point.cells.get(name)),
  ];
  return section(
      'Points', 'As in results.csv.',
      new Table([term('point'), ...names.map(headingOf)], `t${kinds}`).fill(points, cellsOf));
}

/** @return {!HTMLElement} */
function sweepCards() {
  const statuses = [...grouped(points, point => point.cells.get('status'))].map(
      ([status, own]) => `${own.length} ${status}`);
  const best = (name, title) => {
    const point = fitting.reduce((a, b) => valueOf(b, name) < valueOf(a, name) ? b : a);
    return card(term(name, title), formatOf(name)(valueOf(point, name)), describe(point, varied));
  };
  const bests = fitting.length > 0 ?
      [best('seconds', 'Fastest'), best('peak_tile_bytes', 'Least memory')] :
      [];
  const count =
      withCommas(points.length) + (points.length < data.size ? ` of ${withCommas(data.size)}` : '');
  return make('div.cards', card(term('status', 'Points'), count, statuses.join(', ')), ...bests);
}

showPage(
    data.title, `A sweep of ${varied.map(({name}) => name).join(' × ') || 'one point'}`,
    sweepCards(), plotSection(), paretoSection(), pointsSection());
