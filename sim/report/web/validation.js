// The page of a validation.
'use strict';

/**
 * @param {!Array<[string, !Array<{x: number, y: number, point: number, name: string}>]>} groups
 * @param {string} truth @param {string} value
 * @return {Content} Dots on logarithmic axes, with the line on which they would agree.
 */
function scatterPlot(groups, truth, value) {
  const isShown = dot => dot.x > 0 && dot.y > 0;
  const figures = groups.flatMap(([, dots]) => dots.filter(isShown).flatMap(dot => [dot.x, dot.y]));
  if (figures.length === 0) {
    return '';
  }
  const margin = 1.5;
  const range = {
    type: 'logarithmic',
    min: figures.reduce((a, b) => Math.min(a, b)) / margin,
    max: largestOf(figures) * margin
  };
  const datasets = groups.map(([label, dots], position) => ({
                                label,
                                data: dots.filter(isShown),
                                ...inColour(`${seriesColour(position)}cc`),
                                borderWidth: 0,
                                pointRadius: 4,
                              }));
  datasets.push({
    label: 'agreement',
    data: [range.min, range.max].map(end => ({x: end, y: end})),
    showLine: true,
    pointRadius: 0,
    ...inColour(INK.faint),
    borderWidth: 1,
  });
  const label = ({raw}) =>
      `point ${raw.point}, ${raw.name}: ${figureText(raw.y)} against ${figureText(raw.x)}`;
  const tooltip = {filter: ({raw}) => 'name' in raw, callbacks: {label}};
  const options = {
    scales: {x: axis(truth, siText, range), y: axis(value, siText, range)},
    plugins: {tooltip}
  };
  return chart(() => ({type: 'scatter', data: {datasets}, options}), 'div.chart.tall').element;
}

/** @param {!Array<!Object>} groups @return {!HTMLElement} */
function estimateTable(groups) {
  const offOf = group => group.estimated_cycles - group.simulated_cycles;
  const cellsOf = group => [group.name, ...errorCells(group), signedText(offOf(group))];
  const mostOffFirst = [...groups].sort((a, b) => Math.abs(offOf(b)) - Math.abs(offOf(a)));
  return new Table(['', ...errorHeader(), term('cycles_off')], 'tnnnnnnn')
      .fill(mostOffFirst, cellsOf, group => group.phases.map(cellsOf));
}

/** @param {!Object} measured @return {!HTMLElement} */
function measuredSection(measured) {
  const dotsOf = side =>
      measured.rows.filter(row => row.counted)
          .map(row => ({x: row.measured, y: row[side], point: row.point, name: row.path}));
  const summary =
      new Table(['', ...errorHeader()], 'tnnnnnn')
          .fill(['simulation', 'estimate'], side => [side, ...errorCells(measured[side])]);
  const figures =
      new Table(['figure', ...errorHeader()], 'tnnnnnn')
          .fill(measured.figures, figure => [figure.path, ...errorCells(figure.simulation)]);
  const header = [
    term('point'), 'figure', term('measured'), term('simulated'), term('error'),
    term('op_estimate', 'estimate'), term('error')
  ];
  const rows =
      new Table(header, 'ttnnnnn')
          .fill(
              measured.rows,
              row =>
                  [`${row.point} ${row.label}${row.fits === false ? ' (does not fit)' : ''}`,
                   row.path,
                   figureText(row.measured),
                   figureText(row.simulated),
                   changeText(row.simulation_error),
                   figureText(row.estimated),
                   changeText(row.estimate_error),
  ]);
  const plot = scatterPlot(
      [['simulation', dotsOf('simulated')], ['estimate', dotsOf('estimated')]], 'measured',
      'predicted');
  return section(
      'Against the measurements', measured.source || 'Each figure that the study gives.', plot,
      summary, measured.figures.length > 1 ? figures : '', rows);
}

/** @param {!Object} regret @return {!HTMLElement} */
function regretSection({key, rows}) {
  const header = [
    term('point'), term('cycles', 'its choice'), term('cycles', 'the best'),
    term('best_rank', 'at rank'), term('regret')
  ];
  return section(
      'The planner\'s regret', `Over ${key}.`,
      new Table(header, 'tnnnn')
          .fill(
              rows,
              row =>
                  [`${row.point} ${row.label}`,
                   withCommas(row.chosen_cycles),
                   withCommas(row.best_cycles),
                   String(row.best_rank),
                   percentText(row.regret),
  ]));
}

/** @param {!Object} gain @return {!HTMLElement} */
function gainSection({key, rows}) {
  const header =
      [term('point'), term('cycles', 'vendor'), term('cycles', 'corrected'), term('gain')];
  const cellsOf = ({point, label, vendor_cycles, corrected_cycles, gain}) => {
    return [
      `${point} ${label}`, withCommas(vendor_cycles), withCommas(corrected_cycles), timesText(gain)
    ];
  };
  return section(
      'The corrected plans\' gain', `Over ${key}.`, new Table(header, 'tnnn').fill(rows, cellsOf));
}

function showValidation() {
  const {estimate, measured, regret, gain} = data;
  const cards = [
    card(
        term('median_absolute_error', 'The estimate\'s median error'),
        percentText(estimate.all.median_absolute_error),
        `over ${counted(estimate.all.cases, 'op')}`),
    card(
        term('rank_correlation', 'Rank correlation'),
        estimate.all.rank_correlation?.toFixed(2) ?? '–'),
    ...regret.map(({key, mean}) => card(term('regret', 'Mean regret'), percentText(mean), key)),
    ...gain.map(({key, mean}) => card(term('gain', 'Mean gain'), timesText(mean), key)),
  ];
  if (measured) {
    const verdict = measured.tolerance === null ?
        '' :
        `${measured.passed ? 'within' : 'not within'} ${percentText(measured.tolerance)}`;
    cards.push(card(
        term('mean_absolute_error', 'The simulation\'s mean error'),
        percentText(measured.simulation.mean_absolute_error), verdict));
    cards.at(-1).classList.toggle('warning', measured.passed === false);
  }
  const cut = data.dots.length < estimate.all.cases ?
      ` The plot is cut to the first ${withCommas(data.dots.length)}.` :
      '';
  const statuses =
      Object.entries(data.points).filter(([, count]) => count > 0).map(([
                                                                         status, count
                                                                       ]) => `${count} ${status}`);
  const leftOut =
      data.points.does_not_fit > 0 ? '. The times of points that do not fit are left out' : '';
  showPage(
      data.study, `A validation: ${statuses.join(', ')}${leftOut}`, make('div.cards', ...cards),
      section(
          'The estimate against the simulation',
          `A dot is one op at one point. Click a row for its phases.${cut}`,
          scatterPlot(
              [...grouped(data.dots, dot => dot.kind)], 'simulated cycles', 'estimated cycles'),
          estimateTable(estimate.kinds)),
      measured ? measuredSection(measured) : '', ...regret.map(regretSection),
      ...gain.map(gainSection),
      section('By name', 'Each op over all the points.', estimateTable(estimate.ops)));
}

showValidation();
