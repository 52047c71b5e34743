// The page of a suite of validations.
'use strict';

/** @param {string} study @return {!HTMLElement} */
function studyLink(study) {
  return Object.assign(make('a', study), {href: `${encodeURIComponent(study)}/validation.html`});
}

/** @param {!Object} validation @return {string} The name of its folder. */
function studyName({study}) { return study.replace(/\.[^.]*$/, ''); }

/**
 * @param {{title: string, caption: string, families: !Array<!Object>}} group
 * @return {!HTMLElement}
 */
function familySection({title, caption, families}) {
  const hasFitted = families.some(family => family.fitted.length > 0);
  const columns = [
    worstMarkedColumn(families, term('study'), family => studyLink(family.study)),
    textColumn(term('figure'), family => family.path),
    ...errorColumns(),
    numberColumn(term('guard', 'drift guard'), family => family.tolerance, percentText),
    ...hasFitted ?
        [textColumn(
            term('fitted'), family => make('div', ...family.fitted.map(key => make('div', key))))] :
        [],
    textColumn(term('source'), family => family.source ? defined('source', family.source) : ''),
  ];
  return section(
      title, caption, table(columns, families, {isMarked: family => family === families[0]}));
}

/**
 * @return {!Array<!Object>} The measured figures, by how much they prove, each group's worst
 *     first.
 */
function familyGroups() {
  const group = (against, caption, belongs) => ({
    against,
    title: `The simulation against ${against}`,
    caption,
    families: worstFirst(data.families.filter(belongs), family => family.mean_absolute_error),
  });
  const onSilicon = family => family.origin === 'silicon';
  return [
    group(
        'silicon', 'No machine key was fitted to these.',
        family => onSilicon(family) && family.fitted.length === 0),
    group(
        'silicon that it was fitted to', 'These calibrate the machine, and do not validate it.',
        family => onSilicon(family) && family.fitted.length > 0),
    group(
        'the vendor\'s model', 'An estimator, and no ground truth.', family => !onSilicon(family)),
  ].filter(({families}) => families.length > 0);
}

/** @param {!Object} validation @return {string} Why it fails, or nothing. */
function failureOf({complete, measured}) {
  if (!complete) {
    return 'some points are missing or failed';
  }
  if (measured?.passed !== false) {
    return '';
  }
  const drifted = [measured, ...measured.figures].filter(
      ({simulation, tolerance}) =>
          tolerance !== null && simulation.mean_absolute_error > tolerance);
  const textOf = ({path, simulation, tolerance}) =>
      `the mean absolute error${path ? ` in ${path}` : ''} is ${
          percentText(
              simulation.mean_absolute_error)}, past its guard of ${percentText(tolerance)}`;
  return drifted.map(textOf).join('; ') || 'a measured point does not fit, or has no such figure';
}

/** @return {!HTMLElement} */
function guardsSection() {
  const caption =
      'A guard is a study\'s tolerance. It catches a change in the errors, and is no claim of accuracy.';
  const failed = data.studies.filter(failureOf);
  if (failed.length === 0) {
    const guarded = data.studies.filter(({measured}) => measured?.passed).length;
    return section(
        'Guards against drift', caption,
        make(
            'p',
            `${guarded} of ${
                data.studies.length} studies have a guard, and none has drifted past it.`));
  }
  const element = section(
      'Guards against drift', caption,
      findings(failed.map(study => [studyLink(studyName(study)), failureOf(study)])));
  element.classList.add('alarm');
  return element;
}

/** @return {Content} */
function estimateSection() {
  const rows = worstFirst(data.estimates, row => row.mean_absolute_error);
  const columns = [
    worstMarkedColumn(rows, term('study'), row => studyLink(row.study)),
    textColumn(term('op_type', 'of'), row => row.name), ...errorColumns()
  ];
  return rows.length === 0 ? '' :
                             section(
                                 'Estimated cycles against the simulation',
                                 'These say nothing of silicon.', table(columns, rows));
}

function showSuite() {
  const groups = familyGroups();
  const worstCard = ({against, families: [worst]}) =>
      errorCard(`Worst against ${against}: ${worst.study}, ${worst.path}`, worst, 'case');
  const gainCard = ({study, mean}) => card(term('gain', 'Mean gain'), timesText(mean), study);
  const guards = guardsSection();
  showPage(
      'Validation',
      `The errors of ${data.studies.length} ${
          data.studies.length === 1 ? 'study' : 'studies'}, the largest first`,
      make('div.cards', ...groups.map(worstCard), ...data.gains.map(gainCard)),
      data.passed ? '' : guards, ...groups.map(familySection), estimateSection(),
      data.passed ? guards : '');
}

showSuite();
