// The main figures of a report, for its own page and for a study's.
'use strict';

const RESOURCES = {
  chip: 'work on the chip',
  host: 'the host link',
  remote: 'remote memory',
  link: 'the chip links'
};

/** @param {!Object} report @return {!HTMLElement} */
function memoryCard({memory, machine}) {
  const capacity = sizeText(machine.tile.memory);
  const verdict = {
    true: '',
    false: ': it does not fit',
    null: ': only a run tells whether it fits'
  }[memory.fits];
  const element = 'least_tile_bytes' in memory ?
      card(
          term('least_tile_bytes', 'Fullest tile'), `≥ ${sizeText(memory.least_tile_bytes)}`,
          `of ${capacity}${verdict}`) :
      card(
          term('peak_tile_bytes', 'Fullest tile'), sizeText(memory.peak_tile_bytes),
          `${percentText(memory.peak_tile_bytes / machine.tile.memory)} of ${capacity}${verdict}`);
  element.classList.toggle('warning', memory.fits === false);
  return element;
}

/** @param {!Object} report @return {!HTMLElement} */
function estimateCard({estimate, machine, replicas}) {
  const transfers = estimate.transfer_cycles > 0 ?
      `, and ${withCommas(estimate.transfer_cycles)} of transfers` :
      '';
  const chips = machine.chips > replicas ? ', summed over the chips' : '';
  return card(
      term('estimate_cycles', 'Estimate'), withCommas(estimate.cycles),
      `cycles of ops${transfers}${chips}`);
}

/** @param {!Object} report @return {!HTMLElement} */
function rateCard({flops, seconds, steps, step_cycles, machine}) {
  const overall = siText(seconds > 0 ? flops / seconds : 0, 'FLOP/s');
  if (steps === 1 || step_cycles === 0) {
    return card(term('rate', 'Rate'), overall, siText(flops, 'FLOP'));
  }
  const steady = flops / steps / (step_cycles / machine.clock);
  return card(
      term('steady_rate', 'Steady rate'), siText(steady, 'FLOP/s'),
      `${overall} over the whole run`);
}

/** @param {!Object} report A run's. @return {!Array<!HTMLElement>} */
function timeCards(report) {
  const {cycles, seconds, steps} = report;
  const hasSteps = steps > 1;
  return [
    card(
        term('cycles', 'Simulated'), withCommas(cycles),
        hasSteps ? `cycles, ${withCommas(report.step_cycles)} a step` : 'cycles'),
    estimateCard(report),
    card(
        term('seconds', 'Time'), siText(seconds, 's'),
        hasSteps ? `for ${counted(steps, 'step')}` : ''),
    rateCard(report),
  ];
}

/** @param {!Object} report @return {!Array<!HTMLElement>} Of serving and of training. */
function throughputCards({tokens, training}) {
  const cards = [];
  if (tokens) {
    cards.push(
        card(
            term('tokens_per_second', 'Tokens a second'), figureText(tokens.per_second),
            `${withCommas(tokens.per_step)} a step`),
        card(term('first_token', 'First token after'), siText(tokens.seconds_to_first, 's')));
  }
  if (training?.samples_per_second) {
    cards.push(card(
        term('samples_per_second', 'Samples a second'), figureText(training.samples_per_second),
        `${withCommas(training.samples_per_step)} a step`));
  }
  return cards;
}

/** @param {!Object} report @return {!Array<!HTMLElement>} */
function energyCards({energy, area}) {
  const caveat = 'calibrated, not validated';
  const cards = [];
  if (energy) {
    const unit = ['token', 'sample'].find(name => `joules_per_${name}` in energy);
    const each = unit ? `${siText(energy[`joules_per_${unit}`], 'J')} a ${unit}; ` : '';
    cards.push(
        card(term('energy.joules', 'Energy'), siText(energy.joules, 'J'), each + caveat),
        card(term('energy.watts', 'Power'), siText(energy.watts, 'W'), caveat));
  }
  if (area) {
    cards.push(card(term('area.mm2', 'Area of a chip'), `${withCommas(area.mm2)} mm²`, caveat));
  }
  return cards;
}

/** @param {!Object} report @return {!HTMLElement} */
function runCards(report) {
  const first = 'cycles' in report ?
      timeCards(report) :
      [estimateCard(report), card(term('flops', 'Work'), siText(report.flops, 'FLOP'))];
  const second = [...throughputCards(report), ...energyCards(report)];
  return make(
      'div', make('div.cards', ...first, memoryCard(report)),
      second.length > 0 ? make('div.cards.more', ...second) : '');
}

/** @param {!Object} report @return {string} As in "remote memory, busy for 78.0% of the run". */
function boundText({bound, busy_cycles, cycles}) {
  return `${RESOURCES[bound]}, busy for ${percentText(busy_cycles[bound] / cycles)} of the run`;
}

/** @param {!Object} report @return {!HTMLElement} */
function stateBar(report) {
  return stackedBar('The time of all tiles', partsOf('', report.tile_cycles, asShare));
}

/** @param {!Object} report @return {!HTMLElement} */
function categoryBar({memory}) {
  return stackedBar('The fullest tile\'s need', partsOf('', memory.categories, sizeText));
}

/**
 * @param {number} longest @return {Column} Of items with `cycles` and an `estimate`, as two bars.
 */
function barsColumn(longest) {
  const bar = (cycles, colour) =>
      styled(make('div'), {width: `${100 * (cycles ?? 0) / longest}%`, background: colour});
  const heading = make(
      'div.legend', legendEntry(SERIES[0], 'simulated'), legendEntry('var(--faint)', 'estimated'));
  return textColumn(
      heading,
      ({cycles, estimate}) =>
          make('div.bars', bar(cycles, SERIES[0]), bar(estimate, 'var(--faint)')));
}
