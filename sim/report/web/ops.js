// The tables of ops: estimate beside simulation, and the plans.
'use strict';

/**
 * An op with its repeats, or a transfer. A plan's has null for what is simulated.
 * @typedef {{name: string, kind: string, first: !Object, cycles: ?number, estimate: number,
 *     joules: number, phases: !Map<string, number>, estimatedPhases: !Map<string, number>,
 *     gap: !Map<string, number>, tempBytes: ?number, estimatedTempBytes: ?number,
 *     phaseGaps: !Array<!Object>}} Family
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
    phaseGaps: ops.map(op => op.phase_gaps ?? {}),
    cycles: 'cycles' in ops[0] ? sumOf(ops.map(op => op.cycles)) : null,
    joules: sumOf(ops.map(op => op.joules ?? 0)),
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

/** @param {{cycles: ?number, estimate: number}} timed @return {?number} */
function gapOf({cycles, estimate}) { return cycles === null ? null : cycles - estimate; }

/** @param {string} cause @param {number} cycles @return {!HTMLElement} */
function causeFact(cause, cycles) {
  return make('span.fact', term(`cause.${cause}`), ` ${signedText(cycles)}`);
}

/** @param {Family} family @return {Content} */
function largestCause(family) {
  const direction = Math.sign(gapOf(family));
  if (direction === 0 || family.gap.size === 0) {
    return '';
  }
  const [cause, cycles] = largestBy([...family.gap], ([, own]) => direction * own);
  return make('span', term(`cause.${cause}`), ` ${signedText(cycles)}`);
}

/** @param {Family} family @return {!Array<!Object>} Its phases, as rows of the same table. */
function phasesOf({cycles, phases, estimatedPhases, phaseGaps}) {
  const names = [...new Set([...estimatedPhases.keys(), ...phases.keys()])];
  return names.filter(name => phases.get(name) || estimatedPhases.get(name))
      .map(name => ({
             phase: name,
             gap: summed(phaseGaps.map(byPhase => byPhase[name])),
             cycles: cycles === null ? null : phases.get(name) ?? 0,
             estimate: estimatedPhases.get(name) ?? 0,
           }));
}

/** @param {Family} family @return {!Array<!HTMLElement>} A line of its causes, if it has any. */
function causesLine(family) {
  const causes = [...family.gap].filter(([, cycles]) => cycles !== 0);
  causes.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const lead = make('span.fact', make('b', `The gap of ${signedText(gapOf(family))}, by cause:`));
  return causes.length > 0 ?
      [make('div.causes', lead, ...causes.map(cause => causeFact(...cause)))] :
      [];
}

/** @param {{gap: !Map<string, number>}} phase @return {!HTMLElement} */
function allCauses({gap}) {
  return make('div', ...[...gap].map(cause => make('div', causeFact(...cause))));
}

/** @param {Column} column @return {Column} With nothing in the rows of phases. */
function ofOpsOnly(column) { return {...column, cell: row => row.phase ? '' : column.cell(row)}; }

/** @param {!Array<Family>} families @param {!Object} report @return {!Array<Column>} */
function opColumns(families, report) {
  const nameOf = row => row.phase ? defined(row.phase, phaseDefinition(row.phase)) : row.name;
  const onlyIf = (isShown, ...columns) => isShown ? columns : [];
  const isRun = 'cycles' in report;
  return [
    proseColumn(term('op'), nameOf),
    ofOpsOnly(textColumn(term('op_type', 'type'), family => make('span.soft', family.kind))),
    barsColumn(largestOf(families.map(family => Math.max(family.cycles, family.estimate)))),
    ...onlyIf(isRun, numberColumn(term('op_cycles', 'cycles'), row => row.cycles)),
    numberColumn(term('op_estimate', 'estimate'), row => row.estimate),
    ...onlyIf(
        isRun, numberColumn(term('gap_cycles', 'gap'), gapOf, signedText),
        numberColumn(term('gap', '%'), row => gapOf(row) / row.estimate, changeText),
        textColumn(
            term('cause', 'largest cause'), row => row.phase ? allCauses(row) : largestCause(row)),
        ofOpsOnly(numberColumn(term('temp_bytes', 'temp.'), family => family.tempBytes, sizeText))),
    ofOpsOnly(numberColumn(
        term('temp_estimate', 'est. temp.'), family => family.estimatedTempBytes, sizeText)),
    ...onlyIf(
        report.energy,
        ofOpsOnly(numberColumn(
            term('op_joules', 'energy'), family => family.joules, joules => siText(joules, 'J')))),
  ];
}

/** @param {!Array<Family>} families @param {!Object} report @return {!HTMLElement} */
function opsSection(families, report) {
  const innerOf = family => [...phasesOf(family), ...causesLine(family)];
  const ops = new Table(opColumns(families, report), families, {innerOf});
  ops.body.firstChild?.click();
  return section(
      'cycles' in report ? 'Estimate beside simulation' : 'Estimates',
      'Longest first. Click an op for its phases.', ops.element);
}

/**
 * @param {!Object} facts @param {string} prefix @return {!Array<!Array<string>>} Names and values.
 */
function factsOf(facts, prefix = '') {
  return Object.entries(facts).flatMap(([name, value]) => {
    if (value.constructor === Object) {
      return factsOf(value, `${prefix}${name}.`);
    }
    return [[prefix + name, Array.isArray(value) ? `[${value.join(', ')}]` : String(value)]];
  });
}

/** @param {Family} family @return {!HTMLElement} */
function planCell({first: {plan, notes, remedy}}) {
  const factOf = ([name, value]) =>
      make('span.fact', make('span.soft', defined(name, planDefinition(plan, name))), ` ${value}`);
  const remarks = [...notes, remedy].filter(Boolean).map(remark => make('p.warning', remark));
  return make('div', ...factsOf(plan).map(factOf), ...remarks);
}

/** @param {!Array<Family>} families @return {Content} */
function plansSection(families) {
  const planned = families.filter(
      ({first}) => first.plan && (factsOf(first.plan).length > 0 || first.notes.length > 0));
  const columns =
      [proseColumn(term('op'), family => family.name), proseColumn(term('plan'), planCell)];
  return planned.length > 0 ?
      section('Plans', 'What each planner chose.', table(columns, planned)) :
      '';
}
