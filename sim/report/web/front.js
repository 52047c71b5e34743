// The Pareto front of a sweep or of a search, and a search's progress.
'use strict';

/** @typedef {{x: ?number, y: ?number, point: Point}} Dot */

/**
 * @param {{front: !Array<Dot>, others: !Array<Dot>, ruledOut: !Array<Dot>}} dots
 * @param {string} ruledOutLabel @return {!Array<!Object>} Chart.js datasets.
 */
function frontDatasets({front, others, ruledOut}, ruledOutLabel) {
  const known = dots =>
      dots.filter(dot => dot.x !== null && dot.y !== null).sort((a, b) => a.x - b.x);
  return [
    {
      label: 'the front',
      data: known(front),
      showLine: true,
      pointRadius: 5,
      ...inColour(SERIES[0])
    },
    {label: 'the others', data: known(others), ...inColour(themed('faint'))},
    {
      label: ruledOutLabel,
      data: known(ruledOut),
      ...asCrosses(themed('warning')),
      pointRadius: 7,
      borderWidth: 1.5
    },
  ].filter(dataset => dataset.data.length > 0)
      .map(dataset => ({...dataset, clip: false}));
}

/** The front of a sweep: its time against one other cost. */
class SweepFront {
  /** @param {function()} onChange */
  constructor(onChange) {
    this.cost = chooser('Time against', Object.keys(data.fronts), () => {
      this.choose();
      this.chart.redraw();
      onChange();
    });
    this.chart = chart('The front', () => this.configure(), 'div.chart.tall');
    this.choose();
  }

  choose() { this.members = new Set(data.fronts[this.cost.select.value]); }

  /** @return {!Object} A Chart.js configuration. */
  configure() {
    const cost = this.cost.select.value;
    const dotsOf = isOwn => points.filter(isOwn).map(
        point => ({x: valueOf(point, cost), y: valueOf(point, 'seconds'), point}));
    const datasets = frontDatasets(
        {
          front: dotsOf(point => this.members.has(point.index)),
          others: dotsOf(point => fits(point) && !this.members.has(point.index)),
          ruledOut: dotsOf(point => !fits(point)),
        },
        'do not fit');
    const options = pointInteraction(dot => `${siText(dot.y, 's')}, ${formatOf(cost)(dot.x)}`);
    options.scales = {
      x: resultAxis(cost),
      y: resultAxis('seconds', scaleTypeFor(points.map(point => valueOf(point, 'seconds'))))
    };
    return {type: 'scatter', data: {datasets}, options};
  }

  /** @return {Content} */
  section() {
    const caption = make(
        'span', 'The ', term('front', 'Pareto front'), ' is marked here, and with ★ in the table.');
    return results.includes('seconds') ?
        section('The front', caption, make('div.controls', this.cost.element), this.chart.element) :
        '';
  }
}

/** @param {string} formula One of a search's. @return {string|undefined} The column that has it. */
function columnOf(formula) {
  const own = [...formulas].find(([, text]) => text === `$(${formula})`)?.[0];
  return [own, formula, formula.replace(/^memory\./, '')].find(name => results.includes(name));
}

/** The front of a search: its objective against one of the figures that it constrains. */
class SearchFront {
  /** @param {!Object} search */
  constructor(search) {
    this.search = search;
    this.members = new Set(search.front.map(entry => entry.point));
    this.traded =
        chooser('Against', Object.keys(search.best?.figures ?? {}), () => this.chart.redraw());
  }

  /** @param {string} formula @param {!Object} more @return {!Object} A Chart.js scale. */
  scaleOf(formula, more = {}) {
    return {
      ...resultAxis(columnOf(formula) ?? formula, more),
      title: {display: true, text: formula}
    };
  }

  /** @return {!Object} A Chart.js configuration. */
  configureFront() {
    const {front, history, objective} = this.search;
    const figure = this.traded.select.value;
    const dotOf = ({point, value, figures}) => ({
      x: figures?.[figure] ?? valueOf(pointsByIndex.get(point), columnOf(figure)),
      y: value,
      point: pointsByIndex.get(point),
    });
    const datasets = frontDatasets(
        {
          front: front.map(dotOf),
          others: history.filter(run => run.feasible && !this.members.has(run.point)).map(dotOf),
          ruledOut: history.filter(run => !run.feasible).map(dotOf),
        },
        'ruled out');
    datasets[0].showLine = this.traded.select.length === 1;  // More figures make it a surface.
    const options = pointInteraction(dot => `${figureText(dot.y)} at ${figureText(dot.x)}`);
    options.scales = {
      x: this.scaleOf(figure),
      y: this.scaleOf(objective, scaleTypeFor(history.map(run => run.value)))
    };
    return {type: 'scatter', data: {datasets}, options};
  }

  /** @return {!Object} A Chart.js configuration. */
  configureProgress() {
    const {history, objective, goal} = this.search;
    const dots = history.map(
        ({point, value, feasible}, i) =>
            ({x: i + 1, y: value, feasible, point: pointsByIndex.get(point)}));
    const isBetter = (a, b) => goal === 'maximize' ? a.y > b.y : a.y < b.y;
    const records = [];
    for (const dot of dots.filter(one => one.feasible)) {
      if (records.length === 0 || isBetter(dot, records.at(-1))) {
        records.push(dot);
      }
    }
    const datasets = frontDatasets(
        {
          front: records,
          others: dots.filter(dot => dot.feasible && !records.includes(dot)),
          ruledOut: dots.filter(dot => !dot.feasible),
        },
        'ruled out');
    Object.assign(datasets[0], {label: 'the best so far', stepped: 'before'});
    const options = pointInteraction(dot => figureText(dot.y));
    options.scales = {
      x: axis('points run', withCommas, {min: 0}),
      y: this.scaleOf(objective, scaleTypeFor(history.map(run => run.value)))
    };
    options.scales.x.ticks.precision = 0;
    return {type: 'scatter', data: {datasets}, options};
  }

  /** @return {!HTMLElement} */
  table() {
    const {front, objective, best} = this.search;
    const figureColumn = (formula, valueOf) =>
        numberColumn(formula, valueOf, formatOf(columnOf(formula) ?? formula));
    const columns = [
      textColumn(term('point'), entry => String(entry.point)),
      proseColumn('design', entry => describe(pointsByIndex.get(entry.point))),
      figureColumn(objective, entry => entry.value),
      ...Object.keys(best.figures)
          .map(figure => figureColumn(figure, entry => entry.figures[figure])),
    ];
    return table(columns, front, {onOpen: entry => openPoint(pointsByIndex.get(entry.point))});
  }

  /** @return {Content} */
  section() {
    if (!this.search.best) {
      return '';
    }
    this.chart = chart('The front', () => this.configureFront(), 'div.chart.tall');
    const progress =
        chart('The search\'s progress', () => this.configureProgress(), 'div.chart.tall');
    const caption = make(
        'span', 'The ', term('search_front', 'front'),
        ' that it found, and the order in which it ran the points. A cross does not fit, or breaks a constraint.');
    return section(
        'The front', caption,
        this.traded.select.length > 1 ? make('div.controls', this.traded.element) : '',
        make('div.pair', this.chart.element, progress.element), this.table());
  }
}
