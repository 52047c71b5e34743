// How a training step's time and memory divide.
'use strict';

/** @param {!Object} training @return {!Array<!Array<Content>>} */
function trainingFindings({micro_batches, stages, turns, stash_slots, remote_bytes}) {
  const batches = `${withCommas(micro_batches)} micro-batch${micro_batches === 1 ? '' : 'es'}`;
  const pipeline =
      stages > 1 ? ` through ${counted(stages, 'stage')} in ${counted(turns, 'turn')}` : '';
  const rows = [[term('training_step', 'Each step'), batches + pipeline]];
  if (stages > 1) {
    rows.push([term('stash_slots', 'Stash slots'), stash_slots.join(', ')]);
  }
  if (remote_bytes.weights + remote_bytes.optimiser_state > 0) {
    rows.push([
      term('remote_bytes', 'Remote'),
      `${sizeText(remote_bytes.optimiser_state)} of optimiser state and ${
          sizeText(remote_bytes.weights)} of weights`
    ]);
  }
  return rows;
}

/** @param {!Object} report @return {!HTMLElement} */
function trainingChipsTable({training, machine}) {
  const chips = training.chips.map((chip, number) => ({...chip, number}));
  const heldBy = chip => sumOf(Object.values(chip.memory));
  const mostHeld = largestOf(chips.map(heldBy));
  const columns = [
    textColumn(term('chip'), chip => String(chip.number)),
    {
      ...textColumn('its time', chip => stack(partsOf('time.', chip.cycles, asShare))),
      kind: 'wide'
    },
    numberColumn(
        term('time.bubbles'), chip => chip.cycles.bubbles / sumOf(Object.values(chip.cycles)),
        percentText),
    {
      ...textColumn(
          'the memory of all its tiles',
          chip => stack(partsOf('held.', chip.memory, sizeText), mostHeld)),
      kind: 'wide'
    },
    numberColumn(term('chip_bytes', 'in all'), heldBy, sizeText),
    numberColumn(term('peak_tile_bytes', 'fullest tile'), chip => chip.peak_tile_bytes, sizeText),
  ];
  return table(columns, chips, {isMarked: chip => chip.peak_tile_bytes > machine.tile.memory});
}

/** @param {!Object} report @return {Content} */
function trainingSection(report) {
  const {training} = report;
  if (!training) {
    return '';
  }
  const bars = !training.cycles ?
      '' :
      make(
          'div.pair',
          stackedBar(
              'Time, as the mean over a replica\'s chips',
              partsOf('time.', training.cycles, asShare)),
          stackedBar('Memory of the fullest tile', partsOf('held.', training.memory, sizeText)));
  return make(
      'section', make('h2', 'Training'), findings(trainingFindings(training)), bars,
      training.chips?.length > 1 ? trainingChipsTable(report) : '');
}
