// The page of a sweep or of a search.
'use strict';

/** @param {string} key @return {Column} */
function keyColumn(key) {
  const cell = point => point.cells.get(key);
  return isNumeric(key) ?
      {heading: headingOf(key), cell, value: point => quantityOf(cell(point)), kind: 'number'} :
      {heading: headingOf(key), cell, value: cell};
}

/**
 * What tells the points apart comes first, then the study's own columns, and then the rest.
 * @param {function(Point): boolean} isOnFront @return {!Table}
 */
function pointsTable(isOnFront) {
  const leading = [...new Set(varied.flatMap(leadingKeys))];
  const status = point => point.cells.get('status');
  const columns = [
    {
      heading: term('point'),
      cell: point => `${point.index}${isOnFront(point) ? ' ★' : ''}`,
      value: point => point.index
    },
    ...leading.map(keyColumn),
    {
      heading: term('status'),
      cell: point => fits(point) ? 'ok' : make('span.warning', status(point)),
      value: status
    },
    ...results.map(
        name => numberColumn(headingOf(name), point => valueOf(point, name), formatOf(name))),
    ...data.keys.filter(key => !leading.includes(key)).map(keyColumn),
    textColumn(term('reason'), point => point.cells.get('reason')),
  ];
  return new Table(columns, points, {isPinned: isOnFront, onOpen: openPoint});
}

/** @return {string} As in "5 ok, 1 does not fit". */
function statusesText() {
  const byStatus = grouped(points, point => point.cells.get('status'));
  return [...byStatus].map(([status, own]) => statusText(status, own.length)).join(', ');
}

/** @param {Point} point @return {!HTMLElement} */
function pointLink(point) {
  return button('button.plain', describe(point) || `point ${point.index}`, () => openPoint(point));
}

/** @return {!Array<!HTMLElement>} */
function sweepCards() {
  const titles = {
    seconds: 'Fastest',
    'energy.joules': 'Least energy',
    peak_tile_bytes: 'Least memory'
  };
  const leastCards = Object.entries(titles).flatMap(([name, title]) => {
    const known = points.filter(point => fits(point) && valueOf(point, name) !== null);
    const point = known.length > 0 && largestBy(known, own => -valueOf(own, name));
    return point ?
        [card(term(name, title), formatOf(name)(valueOf(point, name)), pointLink(point))] :
        [];
  });
  const whole = points.length < data.size ? ` of ${withCommas(data.size)}` : '';
  return [
    card(term('status', 'Points'), withCommas(points.length) + whole, statusesText()), ...leastCards
  ];
}

/** @param {!Object} search @return {!Array<!HTMLElement>} */
function searchCards({best, goal, objective, points_run, size, front}) {
  const title = term('best', `${goal === 'maximize' ? 'Most' : 'Least'} ${objective}`);
  const found = best ? card(
                           title, formatOf(columnOf(objective) ?? objective)(best.value),
                           pointLink(pointsByIndex.get(best.point))) :
                       card(title, 'none', 'no point that ran fits and meets the constraints');
  found.classList.toggle('warning', !best);
  return [
    found,
    card(
        term('points_run', 'Points run'), `${withCommas(points_run)} of ${withCommas(size)}`,
        statusesText()),
    card(term('search_front', 'On the front'), withCommas(front.length)),
  ];
}

function showStudy() {
  const {search} = data;
  const front = search ? new SearchFront(search) : new SweepFront(() => rows.draw());
  const rows = pointsTable(point => front.members.has(point.index));
  const space = varied.map(({name}) => name).join(' × ') || 'one point';
  const constraints =
      search?.subject_to.length > 0 ? `, subject to ${search.subject_to.join(' and ')}` : '';
  const hasEnergy = results.includes('energy.joules') || results.includes('area.mm2');
  const caveat = hasEnergy ? '. Energy and area are calibrated, not validated' : '';
  showPage(
      data.title, `A ${search ? 'search' : 'sweep'} of ${space}${constraints}${caveat}`,
      make('div.cards', ...search ? searchCards(search) : sweepCards()),
      ...search ? [front.section(), plotSection()] : [plotSection(), front.section()],
      section(
          'Points', 'Click one for its report. The front, marked ★, is always listed.',
          rows.element));
}

showStudy();
