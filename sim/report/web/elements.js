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

/**
 * @param {string} title @param {Content} caption @param {...Content} children
 * @return {!HTMLElement}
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
 * @typedef {{label: string, definition: string, colour: string, amount: number, text: string}}
 * Part
 */

/**
 * The parts of a whole, with their definitions.
 * @param {string} group The prefix of their keys in TERMS.
 * @param {!Object<string, number>} amounts
 * @param {function(number, number): string} textOf It is given an amount, and its share.
 * @return {!Array<Part>}
 */
function partsOf(group, amounts, textOf) {
  const total = sumOf(Object.values(amounts));
  return Object.entries(amounts).map(
      ([key, amount], position) => ({
        label: LABELS.get(group + key) ?? spaced(key),
        definition: definitionOf(group + key),
        colour: PART_COLOURS.get(group + key) ?? seriesColour(position),
        amount,
        text: textOf(amount, amount / total),
      }));
}

/** @param {number} amount @param {number} share @return {string} */
function asShare(amount, share) { return percentText(share); }

/** @param {!Array<Part>} parts @param {number} whole What fills the bar. @return {!HTMLElement} */
function stack(parts, whole = sumOf(parts.map(part => part.amount))) {
  const pieceOf = ({label, definition, colour, amount, text}) => withTip(
      styled(make('div'), {background: colour, width: `${100 * amount / whole}%`}),
      () => `${label}: ${text}\n${definition}`);
  return make('div.stack', ...parts.filter(part => part.amount > 0).map(pieceOf));
}

/** @param {string} title @param {!Array<Part>} parts @return {!HTMLElement} With its legend. */
function stackedBar(title, parts) {
  const entryOf = ({label, definition, colour, text}) =>
      legendEntry(colour, defined(label, definition), ` ${text}`);
  const entries = parts.filter(part => part.amount > 0).map(entryOf);
  return make('div', title && make('h3', title), stack(parts), make('div.legend', ...entries));
}

/**
 * @param {!Array<!Array<Content>>} rows Each a name, and what is said of
 *     it. @return {!HTMLElement}
 */
function findings(rows) {
  const cells = rows.flatMap(([name, ...said]) => [make('div', name), make('p', ...said)]);
  return make('div.findings', ...cells);
}

/** @param {string} text @return {!HTMLElement} */
function badge(text) { return make('span.badge.warning', text); }

/** @param {string} name @param {string} text @param {function()} onClick @return {!HTMLElement} */
function button(name, text, onClick) {
  const element = make(name, text);
  element.addEventListener('click', onClick);
  return element;
}

/**
 * @param {string} label @param {!Array<string>} options @param {function()} onChange
 * @return {{element: !HTMLElement, select: !HTMLSelectElement}}
 */
function chooser(label, options, onChange) {
  const select = make('select', ...options.map(option => new Option(option, option)));
  select.ariaLabel = label;
  select.addEventListener('change', onChange);
  return {element: make('label', label, select), select};
}

/** @param {string} title @param {string} subtitle @param {...Content} parts */
function showPage(title, subtitle, ...parts) {
  document.title = `${title} · tilesim`;
  document.querySelector('main').append(make('h1', title), make('p.soft', subtitle), ...parts);
  dispatchEvent(new Event('shown'));
}
