// The page of a suite of validations.
'use strict';

/** @param {string} study @return {!HTMLElement} */
function studyLink(study) {
  return Object.assign(make('a', study), {href: `${encodeURIComponent(study)}/validation.html`});
}

/** @param {string} title @param {string} caption @param {!Array<!Object>} families */
function familySection(title, caption, families) {
  const header = ['study', 'figure', ...errorHeader(), term('fitted'), 'source'];
  const cellsOf = family => {
    const {study, path, fitted, source} = family;
    return [studyLink(study), path, ...errorCells(family), fitted.join(', '), source];
  };
  return families.length === 0 ?
      '' :
      section(title, caption, new Table(header, 'ttnnnnnnpp').fill(families, cellsOf));
}

/** @param {!Array<!Object>} estimates @return {Content} */
function estimateSection(estimates) {
  const table = new Table(['study', term('op'), ...errorHeader()], 'ttnnnnnn');
  const cellsOf = row => [studyLink(row.study), row.name, ...errorCells(row)];
  return estimates.length === 0 ?
      '' :
      section(
          'The estimate against the simulation', 'Of the studies without measurements.',
          table.fill(estimates, cellsOf));
}

function showSuite() {
  const onSilicon = data.families.filter(family => family.origin === 'silicon');
  const gainCard = ({study, mean}) => card(term('gain', 'Mean gain'), timesText(mean), study);
  showPage(
      'Validation',
      data.passed ? 'Every tolerance is met.' : 'A tolerance is missed, or a point failed.',
      make('div.cards', ...data.gains.map(gainCard)),
      familySection(
          'Against silicon', 'No machine key was fitted to these.',
          onSilicon.filter(family => family.fitted.length === 0)),
      familySection(
          'Against silicon, fitted', 'These calibrate the machine, and do not validate it.',
          onSilicon.filter(family => family.fitted.length > 0)),
      familySection(
          'Against the vendor\'s model', 'An estimator, and no ground truth.',
          data.families.filter(family => family.origin !== 'silicon')),
      estimateSection(data.estimates));
}

showSuite();
