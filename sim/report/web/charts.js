// Colours, and canvases that draw themselves once they have a size.
'use strict';

const INK = {
  text: '#5d6878',
  grid: '#e9ecf1',
  strong: '#1c2430',
  warning: '#c8372d',
  faint: '#b6bfcc'
};
const SERIES =
    ['#2f6fdb', '#f0952a', '#22a07a', '#9a5bd1', '#dc4c64', '#1aa7c4', '#8a6d3b', '#7c8a1e'];
const STATE_COLOURS = new Map(Object.entries({
  compute: SERIES[0],
  exchange: SERIES[1],
  host: SERIES[2],
  link: SERIES[3],
  sync: SERIES[4],
  idle: '#e3e7ed',
}));
const LABEL_FONT = `12px ${getComputedStyle(document.body).fontFamily}`;

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = INK.text;
Chart.defaults.borderColor = INK.grid;
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Object.assign(Chart.defaults.plugins.legend, {position: 'bottom', align: 'start'});
Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 10, boxHeight: 10});

/** @param {number} position @return {string} */
function seriesColour(position) { return SERIES[position % SERIES.length]; }

/** @param {string} colour @return {!Object} The style of a Chart.js dataset. */
function inColour(colour) { return {borderColor: colour, backgroundColor: colour, borderWidth: 2}; }

/**
 * @param {string} title @param {function(number): string} textOf @param {!Object} more
 * @return {!Object} A Chart.js scale.
 */
function axis(title, textOf, more = {}) {
  const isLogarithmic = more.type === 'logarithmic';
  const isRound = value => /^[125]e/.test(Number(value.toPrecision(6)).toExponential());
  const callback = value => !isLogarithmic || isRound(value) ? textOf(value) : null;
  return {
    type: 'linear',
    title: {display: title !== '', text: title},
    ticks: {callback, maxRotation: 0},
    ...more
  };
}

/**
 * @param {number} most @return {!Object} A Chart.js scale of bytes, with ticks at powers of two.
 */
function sizeAxis(most) {
  const scale = axis('', sizeText, {min: 0, suggestedMax: most});
  scale.ticks.stepSize = 2 ** Math.ceil(Math.log2(Math.max(most, 8) / 8));
  return scale;
}

/**
 * @param {function(): !Object} configure @param {string} name Its tag and classes.
 * @return {{element: !HTMLElement, redraw: function()}}
 */
function chart(configure, name = 'div.chart') {
  const canvas = make('canvas');
  const redraw = () => {
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, configure());
  };
  addEventListener('shown', redraw);
  return {element: make(name, canvas), redraw};
}

/**
 * A canvas as wide as its place.
 * @param {function(number): number} heightFor
 * @param {function(!CanvasRenderingContext2D, number)} paint It is given the width.
 * @return {{element: !HTMLElement, redraw: function()}}
 */
function drawing(heightFor, paint) {
  const canvas = make('canvas.drawing');
  const redraw = () => {
    const width = canvas.clientWidth;
    canvas.style.height = `${heightFor(width)}px`;
    canvas.width = width * devicePixelRatio;
    canvas.height = heightFor(width) * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {font: LABEL_FONT, textBaseline: 'middle'});
    paint(pen, width);
  };
  addEventListener('shown', redraw);
  addEventListener('resize', redraw);
  return {element: canvas, redraw};
}
