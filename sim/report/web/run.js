// The page of one run, or of one plan.
'use strict';

const RESOURCES = {
  chip: 'work on the chip',
  host: 'the host link',
  remote: 'remote memory',
  link: 'the chip links'
};

/** @param {!Object} report A plan's. @return {!HTMLElement} */
function memoryBoundCard({memory, machine}) {
  const overflows = memory.fits === false;
  const verdict = overflows ? 'it does not fit' : 'only a run tells whether it fits';
  const bound = card(
      defined('Fullest tile', 'A lower bound: the stacks, and the tensors that must be live.'),
      `≥ ${sizeText(memory.least_tile_bytes)}`, `of ${sizeText(machine.tile.memory)}: ${verdict}`);
  bound.classList.toggle('warning', overflows);
  return bound;
}

/** @param {!Object} report @return {!HTMLElement} */
function runCards(report) {
  const {cycles, seconds, estimate, memory, machine, steps} = report;
  const transfers = estimate.transfer_cycles > 0 ?
      `and ${withCommas(estimate.transfer_cycles)} of transfers` :
      'cycles';
  const estimated =
      card(term('estimate_cycles', 'Estimate'), withCommas(estimate.cycles), transfers);
  if (cycles === undefined) {
    const work = card(term('flops', 'Work'), siText(report.flops, 'FLOP'));
    return make('div.cards', estimated, work, memoryBoundCard(report));
  }
  const share = percentText(memory.peak_tile_bytes / machine.tile.memory);
  const fullest = card(
      term('peak_tile_bytes', 'Fullest tile'), sizeText(memory.peak_tile_bytes),
      `${share} of ${sizeText(machine.tile.memory)}${memory.fits ? '' : ': it does not fit'}`);
  fullest.classList.toggle('warning', !memory.fits);
  return make(
      'div.cards',
      card(
          term('cycles', 'Simulated'), withCommas(cycles),
          steps > 1 ? `cycles, ${withCommas(report.step_cycles)} a step` : 'cycles'),
      estimated,
      card(
          term('seconds', 'Time'), siText(seconds, 's'),
          steps > 1 ? `for ${counted(steps, 'step')}` : ''),
      card(
          term('rate', 'Rate'), siText(cycles > 0 ? report.flops / seconds : 0, 'FLOP/s'),
          siText(report.flops, 'FLOP')),
      fullest);
}

/** @param {!Object} report @param {!Array<Family>} families @return {!HTMLElement} */
function bottleneckSection(report, families) {
  const {bound, cycles, io, check} = report;
  const findings = [
    term('bound', 'Bound by'),
    make(
        'p',
        `${RESOURCES[bound]}, busy for ${
            percentText(report.busy_cycles[bound] / cycles)} of the run`)
  ];
  const add = (name, ...content) => findings.push(name, make('p', ...content));
  if (io.cycles > 0) {
    add(term('hidden', 'Hidden IO'),
        `${percentText(io.hidden_cycles / io.cycles)} of ${counted(io.cycles, 'cycle')}`);
  }
  const all = sumOf(families.map(family => family.cycles));
  if (all > 0) {
    const [longest] = families;
    add(term('op_cycles', 'Longest'),
        `${longest.name} (${longest.kind}), with ${
            percentText(longest.cycles / all)} of the ops' and transfers' cycles`);
    const gapOf = family => Math.abs(family.cycles - family.estimate);
    const widest = families.reduce((a, b) => gapOf(b) > gapOf(a) ? b : a);
    const cause = largestCause(widest);
    add(term('gap', 'Widest gap'),
        `${widest.name}, by ${signedText(widest.cycles - widest.estimate)} cycles`, cause && ': ',
        cause, widest.first.remedy ? `. ${widest.first.remedy}` : '');
  }
  if (check) {
    add(defined('Values', 'The outputs against a plain reference.'),
        `${check.passed ? 'correct' : 'WRONG'}, with a largest error of ${
            threeFigures(check.max_error)}`);
  }
  report.notes.forEach(note => add(make('span', 'Note'), note));
  return make('section', make('h2', 'Bottleneck'), make('div.findings', ...findings));
}

/** @param {!Object} tileCycles @return {!HTMLElement} */
function stateBar(tileCycles) {
  const total = sumOf(Object.values(tileCycles));
  return stackedBar([...STATE_COLOURS].map(([key, colour]) => ({
                                             key,
                                             colour,
                                             amount: tileCycles[key],
                                             text: percentText(tileCycles[key] / total),
                                           })));
}

/** @param {!Array<!Object>} keys @return {!HTMLElement} */
function machineSection(keys) {
  const table = new Table(['key', 'value', 'meaning'], 'tnp')
                    .fill(keys, ({key, value, meaning}) => [key, value, meaning]);
  return make('section', make('details', make('summary', 'The machine'), table));
}

function showRun() {
  const {report} = data;
  const {machine} = report;
  const families = familiesOf(report);
  const chips = machine.chips > 1 ? `${counted(machine.chips, 'chip')} of ` : '';
  const replicas = report.replicas > 1 ? `, as ${counted(report.replicas, 'replica')}` : '';
  const pictures = !data.timeline ? [] : [
    bottleneckSection(report, families),
    timelineSection(data.timeline, stateBar(report.tile_cycles)),
    make('div.pair', tileMemorySection(report), liveBytesSection(data.live, data.users)),
    heatMapSection(data.heat, report),
  ];
  showPage(
      data.title,
      `on ${machine.name}: ${chips}${counted(machine.tiles, 'tile')} at ${
          siText(machine.clock, 'Hz')}${replicas}`,
      runCards(report), ...pictures, opsSection(families, 'cycles' in report),
      plansSection(families), machineSection(data.machine));
}

showRun();
