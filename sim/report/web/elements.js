// The parts of a page. Strings become text nodes, and never markup.
'use strict';

/** @typedef {!Node|string} Content */

const data = JSON.parse(document.getElementById('data').textContent);

/**
 * @param {string} name A tag and its classes, as in "p.soft".
 * @param {...Content} children
 * @return {!HTMLElement}
 */
function make(name, ...children) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

/** @param {!HTMLElement} element @param {!Object} style @return {!HTMLElement} */
function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

const tip = Object.assign(make('div'), {id: 'tip', hidden: true});
document.body.append(tip);

/**
 * @param {!HTMLElement} element
 * @param {function(!MouseEvent): ?string} textAt
 * @return {!HTMLElement}
 */
function withTip(element, textAt) {
  const margin = 14;
  element.addEventListener('mousemove', event => {
    tip.textContent = textAt(event);
    tip.hidden = !tip.textContent;
    const left = Math.min(event.clientX + margin, innerWidth - tip.offsetWidth - margin);
    const fitsBelow = event.clientY + margin + tip.offsetHeight < innerHeight;
    const top = fitsBelow ? event.clientY + margin : event.clientY - margin - tip.offsetHeight;
    styled(tip, {left: `${left}px`, top: `${top}px`});
  });
  element.addEventListener('mouseleave', () => tip.hidden = true);
  return element;
}

/** @param {string} label @param {string} definition @return {!HTMLElement} */
function defined(label, definition) {
  const element = make('span.term', label);
  element.setAttribute('aria-description', definition);
  return withTip(element, () => definition);
}

/** @param {string} key In TERMS. @param {string} label @return {!HTMLElement} */
function term(key, label = spaced(key)) {
  if (!TERMS.has(key)) {
    throw new Error(`${key} is not defined`);
  }
  return defined(label, TERMS.get(key));
}

/**
 * @param {string} title @param {Content} caption @param {...Content}
 *     children @return {!HTMLElement}
 */
function section(title, caption, ...children) {
  return make('section', make('h2', title), make('p.soft', caption), ...children);
}

/** @param {Content} name @param {Content} value @param {Content} detail @return {!HTMLElement} */
function card(name, value, detail = '') {
  return make('div.card', make('div.soft', name), make('strong', value), make('div.soft', detail));
}

/** @param {string} colour @param {...Content} label @return {!HTMLElement} */
function legendEntry(colour, ...label) {
  return make('span', styled(make('span.swatch'), {background: colour}), ...label);
}

/**
 * @param {!Array<{key: string, colour: string, amount: number, text: string}>}
 *     parts @return {!HTMLElement}
 */
function stackedBar(parts) {
  const present = parts.filter(part => part.amount > 0);
  const total = sumOf(present.map(part => part.amount));
  const pieces = present.map(
      ({key, colour, amount, text}) => withTip(
          styled(make('div'), {background: colour, width: `${100 * amount / total}%`}),
          () => `${spaced(key)}: ${text}\n${TERMS.get(key)}`));
  const entries = present.map(({key, colour, text}) => legendEntry(colour, term(key), ` ${text}`));
  return make(
      'div', make('div.stack', ...pieces),
      styled(make('div.legend', ...entries), {marginTop: '8px'}));
}

/**
 * @param {string} label @param {!Array<string>} options @param {function()} onChange
 * @return {{element: !HTMLElement, select: !HTMLSelectElement}}
 */
function chooser(label, options, onChange) {
  const select = make('select', ...options.map(option => new Option(option, option)));
  select.addEventListener('change', onChange);
  return {element: make('label', label, select), select};
}

/** Rows of cells under a header. Of very many, it shows the first. */
class Table {
  static MOST_ROWS = 500;

  /**
   * @param {!Array<Content>} header @param {string} kinds By column: t(ext), n(umber) or p(rose).
   */
  constructor(header, kinds) {
    this.classes = [...kinds].map(kind => ({t: '', n: '.number', p: '.prose'})[kind]);
    this.body = make('tbody');
    const head = make('thead', this.row('tr', header, 'th'));
    this.element = make('div.scroll', make('table', head, this.body));
  }

  /**
   * @param {string} name @param {!Array<Content>} cells @param {string} tag @return {!HTMLElement}
   */
  row(name, cells, tag = 'td') {
    return make(name, ...this.classes.map((kind, i) => make(tag + kind, cells[i] ?? '')));
  }

  /**
   * @template T
   * @param {!Array<T>} items
   * @param {function(T): !Array<Content>} cellsOf
   * @param {?function(T): !Array<!Array<Content>>} innerOf The rows that a click on one opens.
   * @return {!HTMLElement}
   */
  fill(items, cellsOf, innerOf = null) {
    for (const item of items.slice(0, Table.MOST_ROWS)) {
      const row = this.row(innerOf ? 'tr.opens' : 'tr', cellsOf(item));
      this.body.append(row);
      if (innerOf) {
        this.makeOpenable(row, () => innerOf(item));
      }
    }
    if (items.length > Table.MOST_ROWS) {
      this.body.append(
          this.row('tr.soft', [`and ${withCommas(items.length - Table.MOST_ROWS)} more`]));
    }
    return this.element;
  }

  /** @param {!HTMLElement} row @param {function(): !Array<!Array<Content>>} innerOf */
  makeOpenable(row, innerOf) {
    let inner = [];
    row.tabIndex = 0;
    row.addEventListener('keydown', event => event.key === 'Enter' && row.click());
    row.addEventListener('click', () => {
      const opens = row.ariaExpanded !== 'true';
      row.ariaExpanded = String(opens);
      inner.forEach(element => element.remove());
      inner = opens ? innerOf().map(cells => this.row('tr.inner', cells)) : [];
      row.after(...inner);
    });
  }
}

/** @param {string} title @param {string} subtitle @param {...Content} parts */
function showPage(title, subtitle, ...parts) {
  document.title = `${title} · tilesim`;
  document.querySelector('main').append(make('h1', title), make('p.soft', subtitle), ...parts);
  dispatchEvent(new Event('shown'));
}
