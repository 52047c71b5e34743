// The columns of errors, for the pages of validations.
'use strict';

/** @return {!Array<Content>} */
function errorHeader() {
  return [
    term('cases'),
    term('mean_error', 'mean'),
    term('mean_absolute_error', 'mean abs'),
    term('median_absolute_error', 'median abs'),
    term('worst_error', 'worst'),
    term('rank_correlation'),
  ];
}

/** @param {!Object} errors @return {!Array<string>} */
function errorCells(errors) {
  return [
    withCommas(errors.cases),
    changeText(errors.mean_error),
    percentText(errors.mean_absolute_error),
    percentText(errors.median_absolute_error),
    changeText(errors.worst_error),
    errors.rank_correlation?.toFixed(2) ?? '–',
  ];
}

/** @param {number} factor @return {string} */
function timesText(factor) { return `${factor.toFixed(2)}×`; }
