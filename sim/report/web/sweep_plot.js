// Any result against any swept key, with a line for each choice of the other axes.
'use strict';

/** @param {string} key @return {!Array<string>} Its values among the points that ran. */
function sweptValues(key) {
  return [...new Set(points.map(point => point.cells.get(key)))].filter(Boolean);
}

/** @param {!Array<number>} sorted @return {!Object} A scale's ends. A lone value is its middle. */
function endsOf(sorted) {
  const margin = sorted.length === 1 ? Math.abs(sorted[0]) || 1 : 0;
  return {min: sorted[0] - margin, max: sorted.at(-1) + margin};
}

/** @param {string} key @return {!Object} A Chart.js scale with a tick at each swept value. */
function keyAxis(key) {
  const labels = sweptValues(key);
  if (!isNumeric(key)) {
    return {type: 'category', labels, offset: true, title: {display: true, text: key}};
  }
  const textOf = new Map(
      labels.map(label => [quantityOf(label), Number(label) ? figureText(Number(label)) : label]));
  const values = [...textOf.keys()].sort((a, b) => a - b);
  // Values that grow by factors, as 1, 2, 4, 8 do, read best on a logarithmic scale.
  const isWide = values[0] > 0 && values.at(-1) >= 8 * values[0] && values[1] >= 1.4 * values[0];
  const isEven = values.length > 2 && values[1] - values[0] === values.at(-1) - values.at(-2);
  const scale = axis(
      key, figureText, {type: isWide && !isEven ? 'logarithmic' : 'linear', ...endsOf(values)});
  scale.afterBuildTicks = built => built.ticks = values.map(value => ({value}));
  scale.ticks.callback = value => textOf.get(value);
  return scale;
}

class SweepPlot {
  static EVERY_AXIS = 'every other axis';
  static MOST_NAMED_COLOURS = 40;

  /** @param {!Array<string>} keys Those that vary. */
  constructor(keys) {
    const redraw = () => this.chart.redraw();
    this.result = chooser('Plot', results, redraw);
    this.key = chooser('Against', keys, () => {
      this.offerOtherAxes();
      redraw();
    });
    // A search may have run only one of a key's values.
    this.key.select.value = keys.find(key => sweptValues(key).length > 1) ?? keys[0];
    this.scale = chooser('Scale', ['linear', 'logarithmic'], redraw);
    this.otherControls = make('div.controls');
    this.legend = make('div.legend');
    this.chart = chart('Results', () => this.configure(), 'div.chart.tall');
    this.offerOtherAxes();
  }

  /** The axes that are not along x may colour the lines, and filter them. */
  offerOtherAxes() {
    const redraw = () => this.chart.redraw();
    this.others = varied.filter(({keys}) => !keys.includes(this.key.select.value));
    this.filters = this.others.map(swept => {
      const choices = new Set(points.map(point => describe(point, [swept])));
      return {swept, ...chooser(swept.name, ['all', ...choices], redraw)};
    });
    this.colouring =
        chooser('Colour by', [SweepPlot.EVERY_AXIS, ...this.others.map(({name}) => name)], redraw);
    const lines = new Set(points.map(point => describe(point, this.others))).size;
    this.colouring.select.selectedIndex = lines > SERIES.length && this.others.length > 1 ? 1 : 0;
    const offered = this.others.length > 1 ? [this.colouring, ...this.filters] : this.filters;
    this.otherControls.replaceChildren(...offered.map(({element}) => element));
  }

  /** @param {Point} point @return {boolean} */
  isShown(point) {
    const passes = ({swept, select}) =>
        select.selectedIndex === 0 || describe(point, [swept]) === select.value;
    return valueOf(point, this.result.select.value) !== null &&
        point.cells.get(this.key.select.value) !== '' && this.filters.every(passes);
  }

  /** Also writes the legend. @param {!Array<Point>} shown @return {function(Point): string} */
  assignColours(shown) {
    const chosen = this.colouring.select.selectedIndex;
    const axes = chosen === 0 ? this.others : [this.others[chosen - 1]];
    const names = [...new Set(shown.map(point => describe(point, axes)))];
    const colours =
        new Map(names.map((name, position) => [name, seriesColour(position, names.length)]));
    const stride = Math.ceil(names.length / SweepPlot.MOST_NAMED_COLOURS);
    const named = names.filter((name, position) => name !== '' && position % stride === 0);
    this.legend.replaceChildren(...named.map(name => legendEntry(colours.get(name), name)));
    return point => colours.get(describe(point, axes));
  }

  /** @return {!Object} A Chart.js configuration. */
  configure() {
    const [key, result, type] = [this.key, this.result, this.scale].map(({select}) => select.value);
    const x = keyAxis(key);
    const isCategory = x.type === 'category';
    const dotOf = point => ({
      x: isCategory ? point.cells.get(key) : quantityOf(point.cells.get(key)),
      y: valueOf(point, result),
      point
    });
    const shown = points.filter(point => this.isShown(point));
    const colourOf = this.assignColours(shown);
    const lineOf = own => {
      const dots = own.map(dotOf).sort((a, b) => isCategory ? 0 : a.x - b.x);
      const showLine = !isCategory && new Set(dots.map(dot => dot.x)).size === dots.length;
      return {data: dots, showLine, clip: false, ...inColour(colourOf(own[0]))};
    };
    const lines = grouped(shown.filter(fits), point => describe(point, this.others));
    const overflowing = shown.filter(point => !fits(point));
    const crosses = {
      data: overflowing.map(dotOf),
      clip: false,
      ...asCrosses(overflowing.map(colourOf))
    };
    const options = pointInteraction(dot => formatOf(result)(dot.y));
    options.scales = {x, y: resultAxis(result, {type, beginAtZero: type === 'linear'})};
    options.plugins.legend = {display: false};
    return {type: 'line', data: {datasets: [...[...lines.values()].map(lineOf), crosses]}, options};
  }
}

/** @return {Content} */
function plotSection() {
  const keys = [...new Set([...varied].reverse().flatMap(({keys}) => keys))];
  if (keys.length === 0 || results.length === 0) {
    return '';
  }
  const plot = new SweepPlot(keys);
  return section(
      'Results',
      'A line for each choice of the other axes. A cross does not fit in memory. Click a point for its report.',
      make('div.controls', plot.result.element, plot.key.element, plot.scale.element),
      plot.otherControls, plot.chart.element, plot.legend);
}
