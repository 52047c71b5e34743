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
  const datasetOf = ([label, dots], position) => ({
    label,
    data: dots.filter(isShown),
    ...inColour(seriesColour(position, groups.length)),
    borderWidth: 0,
    pointRadius: 4
  });
  const agreement = {
    label: 'agreement',
    data: [range.min, range.max].map(end => ({x: end, y: end})),
    showLine: true,
    pointRadius: 0,
    ...inColour(GREY),
    borderWidth: 1,
  };
  const label = ({raw}) =>
      `point ${raw.point}, ${raw.name}: ${figureText(raw.y)} against ${figureText(raw.x)}`;
  const configure = () => ({
    type: 'scatter',
    data: {datasets: [...groups.map(datasetOf), agreement].filter(({data}) => data.length > 0)},
    options: {
      scales: {x: axis(truth, siText, range), y: axis(value, siText, range)},
      plugins: {tooltip: {filter: ({raw}) => 'name' in raw, callbacks: {label}}},
    },
  });
  return chart(`${value} against ${truth}`, configure, 'div.chart.tall').element;
}

/** @param {!Object} row @return {!HTMLElement} */
function pointName({point, label, fits}) {
  return make(
      'span', make('span.soft.ordinal', String(point)), label,
      fits === false ? ' (does not fit)' : '');
}

/** @param {!Array<!Object>} subjects Each a `name` and its errors. @return {!HTMLElement} */
function summaryTable(subjects) {
  return table(
      [textColumn('', row => row.name), ...errorColumns()], subjects.filter(row => row.cases > 0));
}

/** @param {!Array<!Object>} groups @return {!HTMLElement} */
function estimateTable(groups) {
  const offOf = group => group.estimated_cycles - group.simulated_cycles;
  const columns = [
    proseColumn('', group => group.name), ...errorColumns(),
    numberColumn(term('cycles_off'), offOf, signedText)
  ];
  const phaseOf = phase => ({...phase, name: defined(phase.name, phaseDefinition(phase.name))});
  return table(columns, worstFirst(groups, offOf), {innerOf: group => group.phases.map(phaseOf)});
}

/**
 * Each figure has a section of its own, so that no mean mixes cycles with bytes.
 * @param {!Object} measured @param {!Object} figure One of its `figures`. @return {!HTMLElement}
 */
function measuredSection(measured, {path, simulation, estimate}) {
  const truth = truthOf(measured);
  const rows = worstFirst(
      measured.rows.filter(row => row.path === path),
      row => row.counted ? row.simulation_error : 0);
  const dotsOf = side =>
      rows.filter(row => row.counted)
          .map(row => ({x: row.measured, y: row[side], point: row.point, name: row.label || path}));
  const columns = [
    worstMarkedColumn(rows, term('point'), pointName),
    numberColumn(term('measured'), row => row.measured, figureText),
    numberColumn(term('simulated'), row => row.simulated, figureText),
    numberColumn(term('error', 'its error'), row => row.simulation_error, changeText),
    numberColumn(term('path_estimate', 'estimated'), row => row.estimated, figureText),
    numberColumn(term('error', 'its error'), row => row.estimate_error, changeText),
  ];
  const fitted = measured.fitted.length > 0 ?
      ` These keys were fitted to it, so it does not validate them: ${
          measured.fitted.join(', ')}.` :
      '';
  return section(
      `${path} against ${truth}`, `Source: ${measured.source || 'not given'}.${fitted}`,
      summaryTable([
        {name: `the simulation against ${truth}`, ...simulation},
        {name: `the estimate against ${truth}`, ...estimate}
      ]),
      scatterPlot(
          [['simulation', dotsOf('simulated')], ['estimate', dotsOf('estimated')]],
          `measured ${path}`, `predicted ${path}`),
      table(columns, rows, {isMarked: row => row === rows[0] && rows.length > 1}));
}

/** @param {!Object} measured @return {Content} */
function guardSection(measured) {
  const rowOf = ({path, simulation, tolerance}) => {
    const error = simulation.mean_absolute_error;
    const subject = path ?? measured.figures.map(figure => figure.path).join(' and ');
    return [
      subject,
      `the simulation's mean absolute error is ${percentText(error)}, ${
          error > tolerance ? 'past' : 'within'} its guard of ${percentText(tolerance)}`
    ];
  };
  const guarded = [measured, ...measured.figures].filter(({tolerance}) => tolerance !== null);
  if (guarded.length === 0) {
    return '';
  }
  const verdict = measured.passed ?
      'It holds.' :
      'It fails: an error is past it, or a point has no figure to judge.';
  const caption = make(
      'span', `${verdict} The `, term('guard'),
      ' catches a change in the errors, and is no claim of accuracy.');
  const element = section('Guard against drift', caption, findings(guarded.map(rowOf)));
  element.classList.toggle('alarm', !measured.passed);
  return element;
}

/** @param {!Object} own @return {!HTMLElement} */
function ownEstimateSection(own) {
  const rows = worstFirst(own.rows, row => row.error);
  const columns = [
    worstMarkedColumn(rows, term('point'), pointName),
    numberColumn(term('cycles', 'simulated'), row => row.simulated),
    numberColumn(term('own_estimate', 'your estimate'), row => row.estimated),
    numberColumn(term('error'), row => row.error, changeText),
  ];
  const dots =
      rows.map(row => ({x: row.simulated, y: row.estimated, point: row.point, name: row.label}));
  const summary = summaryTable([
    {...own, name: 'your estimate against the simulation'},
    {...own.planners, name: 'the planners\' against the simulation'},
    {...own.against_measured, name: 'your estimate against the measured cycles'},
  ]);
  return section(
      'Your estimate against the simulation', make('code', own.formula), summary,
      scatterPlot([['your estimate', dots]], 'simulated cycles', 'estimated cycles'),
      table(columns, rows, {isMarked: row => row === rows[0] && rows.length > 1}));
}

/** @param {!Object} regret @return {!HTMLElement} */
function regretSection({key, rows}) {
  const columns = [
    textColumn(term('point'), pointName),
    numberColumn(term('chosen_cycles', 'its choice'), row => row.chosen_cycles),
    numberColumn(term('best_cycles', 'the best'), row => row.best_cycles),
    numberColumn(term('best_rank', 'at rank'), row => row.best_rank),
    numberColumn(term('regret'), row => row.regret, percentText),
  ];
  return section(
      'The planner\'s regret', `Over ${key}.`, table(columns, worstFirst(rows, row => row.regret)));
}

/** @param {!Object} gain @return {!HTMLElement} */
function gainSection({key, rows}) {
  const columns = [
    textColumn(term('point'), pointName),
    numberColumn(term('vendor_cycles', 'vendor'), row => row.vendor_cycles),
    numberColumn(term('corrected_cycles', 'corrected'), row => row.corrected_cycles),
    numberColumn(term('gain'), row => row.gain, timesText),
  ];
  return section('The corrected plans\' gain', `Over ${key}.`, table(columns, rows));
}

/** @return {!HTMLElement} */
function estimateSection() {
  const cut = data.dots.length < data.estimate.all.cases ?
      ` The plot is cut to the first ${withCommas(data.dots.length)}.` :
      '';
  return section(
      'Estimated cycles against the simulation',
      `This says nothing of silicon. A dot is one op at one point. Click a row for its phases.${
          cut}`,
      scatterPlot([...grouped(data.dots, dot => dot.kind)], 'simulated cycles', 'estimated cycles'),
      estimateTable(data.estimate.kinds));
}

/** @param {!Object} measured @return {!Array<!Array<?>>} The arguments of its error cards. */
function measuredSubjects(measured) {
  const truth = truthOf(measured);
  const fitted = measured.fitted.length > 0 ? ', fitted' : '';
  const subjectsOf = ({path, simulation, estimate}) => {
    const simulated = [`Simulated ${path} against ${truth}${fitted}`, simulation, 'point'];
    const estimated = [`Estimated ${path} against ${truth}`, estimate, 'point'];
    return [simulated, estimated];
  };
  return measured.figures.flatMap(subjectsOf);
}

/** @return {!Array<!HTMLElement>} Those against measurements come first. */
function validationCards() {
  const {estimate, measured, own_estimate, regret, gain} = data;
  const subjects = measured ? measuredSubjects(measured) : [];
  subjects.push(
      ['Your estimate against the simulation', own_estimate, 'point'],
      ['Ops\' estimated cycles against the simulation', estimate.all, 'op']);
  return [
    ...subjects.filter(([, errors]) => errors?.cases > 0).map(subject => errorCard(...subject)),
    ...regret.map(({key, mean}) => card(term('regret', 'Mean regret'), percentText(mean), key)),
    ...gain.map(({key, mean}) => card(term('gain', 'Mean gain'), timesText(mean), key)),
  ];
}

function showValidation() {
  const {estimate, measured, own_estimate, regret, gain, points} = data;
  const statuses = Object.keys(points)
                       .filter(status => points[status] > 0)
                       .map(status => statusText(status, points[status]));
  const leftOut =
      points.does_not_fit > 0 ? '. The times of points that do not fit are left out' : '';
  const guard = measured ? guardSection(measured) : '';
  const hasDrifted = measured?.passed === false;
  showPage(
      data.study, `A validation: ${statuses.join(', ')}${leftOut}`,
      make('div.cards', ...validationCards()), hasDrifted ? guard : '',
      ...(measured?.figures ?? []).map(figure => measuredSection(measured, figure)),
      hasDrifted ? '' : guard, own_estimate ? ownEstimateSection(own_estimate) : '',
      estimateSection(), ...regret.map(regretSection), ...gain.map(gainSection),
      section(
          'By name', 'Each op\'s estimated cycles against the simulation, over all the points.',
          estimateTable(estimate.ops)));
}

showValidation();
