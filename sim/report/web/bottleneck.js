// The bottleneck of a run, and how its chips share the work.
'use strict';

/** @param {!Array<!Object>} chips @return {number} */
function busiestChip(chips) { return chips.indexOf(largestBy(chips, chip => chip.busy)); }

/** @param {!Object} chip @param {number} cycles The run's. @return {!Array<Part>} */
function loadParts({work, io, link}, cycles) {
  return partsOf('load.', {work, io, link}, amount => percentText(amount / cycles));
}

/** @param {!Array<!Object>} chips @param {number} cycles @return {!Array<Content>} */
function busiestChipFinding(chips, cycles) {
  const number = busiestChip(chips);
  const parts = loadParts(chips[number], cycles).filter(part => part.amount > 0);
  return [
    term('busiest_chip', 'Limiting chip'),
    `chip ${number}, busy for ${percentText(chips[number].busy / cycles)} of the run: `,
    parts.map(({label, text}) => `${label} ${text}`).join(', '),
  ];
}

/** @param {{cause: string, keys: !Array<string>}} limit @return {!Array<Content>} */
function limitFinding({cause, keys}) {
  const meaningOf = key => data.machine.find(entry => entry.key === key);
  const named = keys.flatMap((key, position) => {
    const {meaning, value} = meaningOf(key);
    return [
      position > 0 ? ' or ' : '',
      make('code', defined(`machine.${key}`, `${sentence(meaning)} It is now ${value}.`))
    ];
  });
  return [term('limit', 'To lift it'), `${cause}. Change `, ...named];
}

/** @param {!Array<Family>} families @return {!Array<!Array<Content>>} */
function opFindings(families) {
  const all = sumOf(families.map(family => family.cycles));
  if (all === 0) {
    return [];
  }
  const [longest] = families;
  const widest = largestBy(families, family => Math.abs(gapOf(family)));
  const cause = largestCause(widest);
  const remedy = widest.first.remedy ? `. ${sentence(widest.first.remedy)}` : '';
  return [
    [
      term('longest', 'Longest'),
      `${longest.name} (${longest.kind}), with ${
          percentText(longest.cycles / all)} of the ops' and transfers' cycles`
    ],
    [
      term('widest_gap', 'Widest gap'), `${widest.name}, by ${signedText(gapOf(widest))} cycles`,
      cause && ': ', cause, remedy
    ],
  ];
}

/**
 * @param {!Object} report @return {!HTMLElement} A bar for each resource, over the run's length.
 */
function resourceBars({busy_cycles, cycles, bound}) {
  const rowOf = ([name, busy]) => {
    const fill = styled(make('div'), {
      width: `${100 * busy / cycles}%`,
      background: name === bound ? SERIES[0] : 'var(--faint)'
    });
    return [
      term(`busy.${name}`, RESOURCES[name]), make('div.stack.track', fill),
      make('span', percentText(busy / cycles))
    ];
  };
  const used = Object.entries(busy_cycles).filter(([, busy]) => busy > 0);
  return make(
      'div', make('h3', 'Busy, as a share of the run'), make('div.meters', ...used.flatMap(rowOf)));
}

/** @param {!Object} report @param {!Array<Family>} families @return {!HTMLElement} */
function bottleneckSection(report, families) {
  const {cycles, io, check} = report;
  const rows = cycles === 0 ?
      [] :
      [[term('bound', 'Bound by'), boundText(report)], limitFinding(data.limit)];
  if (data.chips.length > 1) {
    rows.unshift(busiestChipFinding(data.chips, cycles));
  }
  if (io.cycles > 0) {
    rows.push([
      term('hidden', 'Hidden IO'),
      `${percentText(io.hidden_cycles / io.cycles)} of ${counted(io.cycles, 'cycle')}`
    ]);
  }
  rows.push(...opFindings(families));
  if (check) {
    rows.push([
      term('values', 'Values'),
      `${check.passed ? 'correct' : 'WRONG'}, with a largest error of ${
          threeFigures(check.max_error)}`
    ]);
  }
  rows.push(...noteFindings(report));
  const hasSeveral = Object.values(report.busy_cycles).filter(Boolean).length > 1;
  return make(
      'section', make('h2', 'Bottleneck'), findings(rows), hasSeveral ? resourceBars(report) : '');
}

/** @param {!Object} report @return {!Array<!Array<Content>>} */
function noteFindings({notes}) { return notes.map(note => [term('note', 'Note'), note]); }

/** @param {!Object} report @return {Content} */
function chipsSection({cycles, memory, machine}) {
  if (data.chips.length < 2) {
    return '';
  }
  const limiting = busiestChip(data.chips);
  const chips = data.chips.map((chip, number) => ({...chip, number}));
  const fullest = ({number}) =>
      largestOf(memory.per_tile.slice(number * machine.tiles, (number + 1) * machine.tiles));
  const legend =
      loadParts(chips[0], cycles)
          .map(({colour, label, definition}) => legendEntry(colour, defined(label, definition)));
  const columns = [
    textColumn(
        term('chip'),
        ({number}) => make('span', String(number), number === limiting ? badge('limiting') : '')),
    {
      ...textColumn(
          make('div.legend', ...legend),
          chip =>
              stack(loadParts(chip, cycles), Math.max(cycles, chip.work + chip.io + chip.link))),
      kind: 'wide'
    },
    numberColumn(term('chip_busy', 'busy'), chip => chip.busy / cycles, percentText),
    ...['work', 'io', 'link'].map(part => numberColumn(term(`load.${part}`), chip => chip[part])),
    numberColumn(
        term('chip_flops', 'operations'), chip => chip.flops, flops => siText(flops, 'FLOP')),
    numberColumn(term('peak_tile_bytes', 'fullest tile'), fullest, sizeText),
  ];
  return section(
      'Chip by chip',
      'The cycles of one replica. For the rest of the run, a chip waits for the others.',
      table(columns, chips, {isPinned: chip => chip.number === limiting}));
}
