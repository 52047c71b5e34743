// Tables that sort, and whose rows open.
'use strict';

/**
 * A column: its `heading`, the `cell` of an item, and optionally the `value` by which it sorts.
 * Its `kind` is a class: number, prose or wide.
 * @typedef {{heading: Content, cell: function(?): Content, kind: (string|undefined),
 *     value: (function(?): (number|string|null)|undefined)}} Column
 */

/** @param {Content} heading @param {function(?): Content} cell @return {Column} */
function textColumn(heading, cell) { return {heading, cell}; }

/** @param {Content} heading @param {function(?): Content} cell @return {Column} Its text wraps. */
function proseColumn(heading, cell) { return {heading, cell, kind: 'prose'}; }

/**
 * @param {Content} heading @param {function(?): ?number} valueOf
 * @param {function(number): string} textOf @return {Column}
 */
function numberColumn(heading, valueOf, textOf = withCommas) {
  const value = item => Number.isFinite(valueOf(item)) ? valueOf(item) : null;
  const cell = item => value(item) === null ? '–' : textOf(value(item));
  return {heading, cell, value, kind: 'number'};
}

class Table {
  static ROWS_AT_ONCE = 500;

  /**
   * @param {!Array<Column>} columns
   * @param {!Array<?>} items
   * @param {!Object} options Functions of an item, all optional. `innerOf` gives the items that a
   *     click unfolds, and `onOpen` is called on a click instead. An item that `isPinned` is
   *     shown however many come before it, and one that `isMarked` stands out.
   */
  constructor(columns, items, options = {}) {
    Object.assign(this, {columns, items, options, shown: Table.ROWS_AT_ONCE, body: make('tbody')});
    this.headings = columns.map(column => this.headingOf(column));
    const head = make('thead', make('tr', ...this.headings));
    this.element = make('div.scroll', make('table', head, this.body));
    this.draw();
  }

  /** @param {Column} column @return {!HTMLElement} */
  headingOf(column) {
    const heading = make(column.kind ? `th.${column.kind}` : 'th', column.heading);
    if (column.value && this.items.length > 2) {
      const sorter = button('button.sort', '↕', () => this.sortBy(column, heading));
      sorter.ariaLabel = `Sort by ${heading.textContent}`;
      heading.append(sorter);
    }
    return heading;
  }

  /** @param {Column} column @param {!HTMLElement} heading */
  sortBy({value}, heading) {
    const direction = heading.ariaSort === 'ascending' ? -1 : 1;
    for (const other of this.headings.filter(one => one.ariaSort)) {
      other.ariaSort = null;
      other.lastChild.textContent = '↕';
    }
    heading.ariaSort = direction > 0 ? 'ascending' : 'descending';
    heading.lastChild.textContent = direction > 0 ? '↑' : '↓';
    const order = (a, b) =>
        typeof a === 'number' ? a - b : a.localeCompare(b, 'en', {numeric: true});
    const known = this.items.filter(item => value(item) !== null);
    known.sort((a, b) => direction * order(value(a), value(b)));
    this.items = [...known, ...this.items.filter(item => value(item) === null)];
    this.draw();
  }

  draw() {
    const shown = this.items.filter((item, i) => i < this.shown || this.options.isPinned?.(item));
    this.body.replaceChildren(...shown.map(item => this.outerRow(item)));
    const hidden = this.items.length - shown.length;
    if (hidden > 0) {
      const more = button('button.plain', `Show more of the other ${withCommas(hidden)}`, () => {
        this.shown += Table.ROWS_AT_ONCE;
        this.draw();
      });
      this.body.append(make('tr', Object.assign(make('td', more), {colSpan: this.columns.length})));
    }
  }

  /** @param {string} name @param {?} item @return {!HTMLElement} */
  row(name, item) {
    const cellOf = ({kind, cell}) => make(kind ? `td.${kind}` : 'td', cell(item) ?? '');
    return make(name, ...this.columns.map(cellOf));
  }

  /** @param {?} item @return {!HTMLElement} */
  outerRow(item) {
    const {innerOf, onOpen, isMarked} = this.options;
    const row = this.row(isMarked?.(item) ? 'tr.marked' : 'tr', item);
    if (innerOf || onOpen) {
      row.classList.add(innerOf ? 'opens' : 'leads');
      row.tabIndex = 0;
      row.addEventListener('click', () => innerOf ? this.fold(row, item) : onOpen(item));
      row.addEventListener('keydown', event => {
        if (event.target === row && ['Enter', ' '].includes(event.key)) {
          event.preventDefault();
          row.click();
        }
      });
    }
    return row;
  }

  /** Shows or hides a row's inner rows. @param {!HTMLElement} row @param {?} item */
  fold(row, item) {
    const opens = row.ariaExpanded !== 'true';
    row.ariaExpanded = String(opens);
    while (row.nextSibling?.matches('.inner')) {
      row.nextSibling.remove();
    }
    const innerRow = inner => inner instanceof Node ?
        make('tr.inner', Object.assign(make('td.prose', inner), {colSpan: this.columns.length})) :
        this.row('tr.inner', inner);
    row.after(...(opens ? this.options.innerOf(item).map(innerRow) : []));
  }
}

/**
 * @param {!Array<Column>} columns @param {!Array<?>} items @param {!Object} options
 * @return {!HTMLElement}
 */
function table(columns, items, options = {}) { return new Table(columns, items, options).element; }
