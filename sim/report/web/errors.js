// Errors, for the pages of validations. Each says of what it is, and against what.
'use strict';

/** @param {function(?): !Object} errorsOf A row's group of errors. @return {!Array<Column>} */
function errorColumns(errorsOf = row => row) {
  const column = (key, label, textOf) =>
      numberColumn(term(key, label), row => errorsOf(row)[key], textOf);
  return [
    column('mean_absolute_error', 'mean abs', percentText),
    column('worst_error', 'worst', changeText),
    column('mean_error', 'mean', changeText),
    column('median_absolute_error', 'median abs', percentText),
    column('cases', 'cases', withCommas),
    column('rank_correlation', 'ranks', correlation => correlation.toFixed(2)),
  ];
}

/**
 * @param {string} subject Of what, against what. @param {!Object} errors
 * @param {string} noun What a case is. @return {!HTMLElement}
 */
function errorCard(subject, errors, noun) {
  const detail = make(
      'span', term('mean_absolute_error', 'mean absolute error'),
      ` over ${counted(errors.cases, noun)}; worst ${changeText(errors.worst_error)}`);
  return card(subject, percentText(errors.mean_absolute_error), detail);
}

/** @param {{origin: string}} measured @return {string} What the figures are judged against. */
function truthOf({origin}) { return origin === 'silicon' ? 'silicon' : 'the vendor\'s model'; }

/**
 * @template T
 * @param {!Array<T>} rows @param {function(T): ?number} errorOf
 * @return {!Array<T>} The largest error first.
 */
function worstFirst(rows, errorOf) {
  return [...rows].sort((a, b) => Math.abs(errorOf(b)) - Math.abs(errorOf(a)));
}

/**
 * @param {!Array<?>} rows The worst first. @param {function(?): Content} nameOf
 * @param {Content} heading @return {Column}
 */
function worstMarkedColumn(rows, heading, nameOf) {
  return textColumn(
      heading,
      row => make('span', nameOf(row), row === rows[0] && rows.length > 1 ? badge('worst') : ''));
}

/** @param {number} factor @return {string} */
function timesText(factor) { return `${factor.toFixed(2)}×`; }
