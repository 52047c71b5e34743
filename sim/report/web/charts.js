// Colours, axes, and canvases that draw themselves once they have a size.
'use strict';

const SERIES =
    ['#3b7be8', '#f0952a', '#22a07a', '#9a5bd1', '#e0609a', '#1aa7c4', '#a07d45', '#8a9a22'];
const GREY = '#8892a2';
const PALE_GREY = '#8892a240';
const PART_COLOURS = new Map(Object.entries({
  compute: SERIES[0],
  exchange: SERIES[1],
  host: SERIES[2],
  link: SERIES[3],
  sync: SERIES[4],
  idle: PALE_GREY,
  host_buffers: GREY,
  gaps: PALE_GREY,
  'load.io': SERIES[2],
  'load.link': SERIES[3],
  'time.bubbles': PALE_GREY,
  'held.gaps': PALE_GREY,
  'energy.idle': GREY,
  'energy.sram': SERIES[0],
  'energy.code': SERIES[6],
  'energy.exchange': SERIES[3],
  'energy.link': SERIES[4],
  'energy.remote': SERIES[5],
  'area.other': GREY,
}));
const FONT_FAMILY = getComputedStyle(document.body).fontFamily;
const DARK_MODE = matchMedia('(prefers-color-scheme: dark)');

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.font.family = FONT_FAMILY;
Object.assign(Chart.defaults.plugins.legend, {position: 'bottom', align: 'start'});
Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 10, boxHeight: 10});

/** @param {string} name One of page.css's colours. @return {string} As the page now has it. */
function themed(name) {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
}

/**
 * The colour of one of `count` series. If SERIES has too few, they run from blue to red.
 * @param {number} position @param {number} count @return {string}
 */
function seriesColour(position, count = 0) {
  const blue = 250;
  const isMany = count > SERIES.length;
  return isMany ? `hsl(${blue * (1 - position / (count - 1))}, 68%, ${position % 2 ? 40 : 54}%)` :
                  SERIES[position % SERIES.length];
}

/** @param {string|!Array<string>} colour @return {!Object} The style of a Chart.js dataset. */
function inColour(colour) { return {borderColor: colour, backgroundColor: colour, borderWidth: 2}; }

/**
 * @param {string|!Array<string>} colour @return {!Object} Crosses, larger than dots and above
 *     them.
 */
function asCrosses(colour) {
  return {
    ...inColour(colour),
    pointStyle: 'crossRot',
    pointRadius: 8,
    pointHoverRadius: 9,
    showLine: false,
    order: -1
  };
}

/**
 * @param {string} title @param {function(number): string} textOf @param {!Object} more
 * @return {!Object} A Chart.js scale.
 */
function axis(title, textOf, more = {}) {
  const isLogarithmic = more.type === 'logarithmic';
  const isRound = value => /^[125]e/.test(Number(value.toPrecision(6)).toExponential());
  function callback(value) {
    const isCrowded = isLogarithmic && this.max > 10 * this.min;
    return !isCrowded || isRound(value) ? textOf(value) : null;
  }
  return {
    type: 'linear',
    title: {display: title !== '', text: title},
    ticks: {callback, maxRotation: 0, includeBounds: false},
    ...more
  };
}

/**
 * @param {string} title @param {!Object} more
 * @return {!Object} A Chart.js scale of bytes, whose ticks are round in KiB or MiB.
 */
function sizeAxis(title, more = {}) {
  const mostTicks = 7;
  const unitOf = ({min, max}) => 1024 ** Math.floor(Math.log2(Math.max(max - min, 2) / 2) / 10);
  const linearTicks = ({min, max}, unit) =>
      multiplesOf(unit * roundStep(Math.max((max - min) / unit / mostTicks, 1)), min, max);
  const powerTicks = ({min, max}) =>
      multiplesOf(1, Math.log2(min), Math.log2(max)).map(n => 2 ** n);
  const hasPowers = scale => scale.type === 'logarithmic' && scale.max >= 4 * scale.min;
  const scale = axis(title, sizeText, more);
  scale.afterBuildTicks = built => {
    const values = hasPowers(built) ? powerTicks(built) : linearTicks(built, unitOf(built));
    built.ticks = values.map(value => ({value}));
  };
  scale.ticks.callback = function(value) {
    const unit = unitOf(this);
    return hasPowers(this) ? sizeText(value) :
                             sizeText(unit).replace('1', withCommas(value / unit));
  };
  return scale;
}

/** @param {function()} redraw It is called once the page shows, and when its colours change. */
function drawWhenShown(redraw) {
  addEventListener('shown', redraw);
  DARK_MODE.addEventListener('change', redraw);
}

/**
 * A Chart.js chart, which `configure` describes anew at each redraw.
 * @param {string} description Its text for screen readers.
 * @param {function(): !Object} configure @param {string} name Its tag and classes.
 * @return {{element: !HTMLElement, redraw: function()}}
 */
function chart(description, configure, name = 'div.chart') {
  const canvas = Object.assign(make('canvas'), {role: 'img', ariaLabel: description});
  const redraw = () => {
    Object.assign(Chart.defaults, {color: themed('soft'), borderColor: themed('line')});
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, configure());
  };
  drawWhenShown(redraw);
  return {element: make(name, canvas), redraw};
}

/**
 * A canvas as wide as its place.
 * @param {string} description
 * @param {function(number): number} heightFor
 * @param {function(!CanvasRenderingContext2D, number)} paint It is given the width.
 * @return {{element: !HTMLElement, redraw: function()}}
 */
function drawing(description, heightFor, paint) {
  const canvas = Object.assign(make('canvas.drawing'), {role: 'img', ariaLabel: description});
  const redraw = () => {
    const width = canvas.clientWidth;
    canvas.style.height = `${heightFor(width)}px`;
    canvas.width = width * devicePixelRatio;
    canvas.height = heightFor(width) * devicePixelRatio;
    const pen = canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {font: `12px ${FONT_FAMILY}`, textBaseline: 'middle'});
    paint(pen, width);
  };
  drawWhenShown(redraw);
  addEventListener('resize', redraw);
  return {element: canvas, redraw};
}
