// The tables of ops: estimate beside simulation, and the plans.
'use strict';

/**
 * @typedef {{name: string, kind: string, first: !Object, cycles: number, estimate: number,
 *     phases: !Map<string, number>, estimatedPhases: !Map<string, number>, gap: !Map<string,
 * number>, tempBytes: ?number, estimatedTempBytes: ?number}} Family
 */

/** @param {!Array<!Object|undefined>} tallies @return {!Map<string, number>} */
function summed(tallies) {
  const sums = new Map();
  for (const [key, value] of tallies.flatMap(tally => Object.entries(tally ?? {}))) {
    sums.set(key, (sums.get(key) ?? 0) + value);
  }
  return sums;
}

/** @param {string} name @param {!Array<!Object>} ops @return {Family} */
function joined(name, ops) {
  const most = values => values[0] === undefined ? null : largestOf(values);
  return {
    name,
    kind: ops[0].op ?? ops[0].kind,
    first: ops[0],
    cycles: sumOf(ops.map(op => op.cycles ?? 0)),
    estimate: sumOf(ops.map(op => op.estimate.cycles)),
    phases: summed(ops.map(op => op.phases)),
    estimatedPhases: summed(ops.map(op => op.estimate.phases)),
    gap: summed(ops.map(op => op.gap)),
    tempBytes: most(ops.map(op => op.temp_bytes)),
    estimatedTempBytes: most(ops.map(op => op.estimate.temp_bytes)),
  };
}

/** @param {!Object} report @return {!Array<Family>} Longest first, without the views. */
function familiesOf(report) {
  const byName =
      grouped(report.ops.filter(op => op.cycles > 0 || op.estimate.cycles > 0), op => op.family);
  const families =
      [...byName].map(([name, ops]) => joined(ops.length > 1 ? name : ops[0].name, ops));
  families.push(...report.transfers.map(transfer => joined(transfer.name, [transfer])));
  return families.sort((a, b) => b.cycles - a.cycles || b.estimate - a.estimate);
}

/** @param {Family} family @return {Content} */
function largestCause({gap, cycles, estimate}) {
  const direction = Math.sign(cycles - estimate);
  if (direction === 0 || gap.size === 0) {
    return '';
  }
  const [cause, amount] = [...gap].sort((a, b) => direction * (b[1] - a[1]))[0];
  return make('span', term(`cause.${cause}`, spaced(cause)), ` ${signedText(amount)}`);
}

/** @param {!Array<Family>} families @param {boolean} isSimulated @return {!HTMLElement} */
function opsSection(families, isSimulated) {
  const longest = largestOf(families.map(family => Math.max(family.cycles, family.estimate)));
  const bar = (cycles, colour) =>
      styled(make('div'), {width: `${100 * cycles / longest}%`, background: colour});
  const figures = (cycles, estimate) =>
      [make('div.bars', isSimulated ? bar(cycles, SERIES[0]) : '', bar(estimate, INK.faint)),
       isSimulated ? withCommas(cycles) : '–',
       withCommas(estimate),
       isSimulated ? changeText(cycles / estimate - 1) : '–',
  ];
  const size = bytes => bytes === null ? '' : sizeText(bytes);
  const cellsOf = family =>
      [family.name,
       make('span.soft', family.kind),
       ...figures(family.cycles, family.estimate),
       largestCause(family),
       size(family.tempBytes),
       size(family.estimatedTempBytes),
  ];
  const phasesOf = ({
    phases,
    estimatedPhases
  }) => [...new Set([...estimatedPhases.keys(), ...phases.keys()])]
            .filter(name => phases.get(name) || estimatedPhases.get(name))
            .map(
                name =>
                    [name, '', ...figures(phases.get(name) ?? 0, estimatedPhases.get(name) ?? 0)]);
  const header = [
    term('op'),
    '',
    make('div.legend', legendEntry(SERIES[0], 'simulated'), legendEntry(INK.faint, 'estimated')),
    term('op_cycles', 'cycles'),
    term('op_estimate', 'estimate'),
    term('gap'),
    term('cause', 'largest cause'),
    term('temp_bytes', 'temporaries'),
    term('temp_estimate', 'estimate'),
  ];
  const table = new Table(header, 'tttnnntnn');
  const element = table.fill(families, cellsOf, phasesOf);
  table.body.firstChild?.click();
  return section(
      'Estimate beside simulation', 'Longest first. Click an op for its phases.', element);
}

/** @param {!Object} facts @param {string} prefix @return {!Array<!HTMLElement>} */
function factsOf(facts, prefix = '') {
  return Object.entries(facts).flatMap(([name, value]) => {
    if (value.constructor === Object) {
      return factsOf(value, `${prefix}${name}.`);
    }
    const text = Array.isArray(value) ? `[${value.join(', ')}]` : String(value);
    return [make('span.fact', make('span.soft', `${prefix}${name} `), text)];
  });
}

/** @param {!Array<Family>} families @return {!HTMLElement} */
function plansSection(families) {
  const cellsOf = ({name, first}) => {
    const remarks =
        [...first.notes, first.remedy].filter(Boolean).map(remark => make('p.warning', remark));
    return [name, make('div', ...factsOf(first.plan), ...remarks)];
  };
  const planned = families.filter(family => family.first.plan);
  return section(
      'Plans', 'What each planner chose.',
      new Table([term('op'), term('plan')], 'tp').fill(planned, cellsOf));
}
