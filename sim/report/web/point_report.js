// One point's report, in a dialog over its study's page.
'use strict';

/** @param {!Object} report A digest. @return {!Array<!HTMLElement>} */
function digestParts(report) {
  const longest = report.longest.filter(op => op.cycles > 0);
  const columns = [
    proseColumn(term('op'), op => op.name),
    textColumn(term('op_type', 'type'), op => make('span.soft', op.kind)),
    {...barsColumn(largestOf(longest.map(op => Math.max(op.cycles, op.estimate)))), kind: 'wide'},
    numberColumn(term('op_cycles', 'cycles'), op => op.cycles),
    numberColumn(term('op_estimate', 'estimate'), op => op.estimate),
  ];
  return [
    runCards(report),
    make(
        'section', findings([[term('bound', 'Bound by'), boundText(report)]]),
        make('div.pair', stateBar(report), categoryBar(report))),
    make('section', make('h2', 'The longest ops and transfers'), table(columns, longest)),
  ];
}

/** @param {Point} point */
function openPoint(point) {
  const {index, cells, digest} = point;
  const dialog = make('dialog');
  const path = `points/${index}/report.json`;
  const settings = data.keys.filter(key => cells.get(key) !== '')
                       .map(key => make('span.fact', make('span.soft', `${key} `), cells.get(key)));
  const link = cells.get('cycles') ?
      Object.assign(make('a.fact', path), {href: path, target: '_blank'}) :
      '';
  const reason = fits(point) ?
      '' :
      make(
          'section.alarm', make('h2', spaced(cells.get('status'))), make('p', cells.get('reason')));
  dialog.append(
      make(
          'header', make('h1', `Point ${withCommas(index)}`),
          button('button', 'Close', () => dialog.close())),
      make('p', ...settings, link), reason, ...digest ? digestParts(JSON.parse(digest)) : []);
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {function(!Object): string} figuresOf What a dot's tip says after its point's name.
 * @return {!Object} The Chart.js options by which a dot tells of its `point`, and opens it.
 */
function pointInteraction(figuresOf) {
  const verdict = point => fits(point) ? '' : ` (${spaced(point.cells.get('status'))})`;
  const label = ({raw}) => `${describe(raw.point) || `point ${raw.point.index}`}: ${
      figuresOf(raw)}${verdict(raw.point)}`;
  return {
    interaction: {mode: 'nearest', intersect: true},
    elements: {point: {radius: 4, hitRadius: 3}},
    layout: {padding: 10},
    plugins: {tooltip: {callbacks: {label, title: () => ''}}},
    onHover: (event, hits, plot) => plot.canvas.style.cursor = hits.length > 0 ? 'pointer' : '',
    onClick: (event, [hit], plot) =>
        hit && openPoint(plot.data.datasets[hit.datasetIndex].data[hit.index].point),
  };
}
