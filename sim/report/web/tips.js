// Definitions and details, which the mouse or the keyboard's focus brings up.
'use strict';

const tip = Object.assign(make('div'), {id: 'tip', hidden: true, role: 'tooltip'});
document.body.append(tip);
addEventListener('keydown', event => tip.hidden ||= event.key === 'Escape');

/** @param {!HTMLElement} owner @param {?string} text @param {number} x @param {number} y */
function showTip(owner, text, x, y) {
  const margin = 14;
  (owner.closest('dialog') ?? document.body).append(tip);  // An open dialog covers all else.
  tip.textContent = text;
  tip.hidden = !text;
  const left = Math.max(0, Math.min(x + margin, innerWidth - tip.offsetWidth - 2 * margin));
  const fitsBelow = y + margin + tip.offsetHeight < innerHeight;
  const top = fitsBelow ? y + margin : y - margin - tip.offsetHeight;
  styled(tip, {left: `${left}px`, top: `${top}px`});
}

/**
 * @param {!HTMLElement} element @param {function(!MouseEvent): ?string} textAt
 * @return {!HTMLElement}
 */
function withTip(element, textAt) {
  element.addEventListener(
      'mousemove', event => showTip(element, textAt(event), event.clientX, event.clientY));
  element.addEventListener('mouseleave', () => tip.hidden = true);
  return element;
}

/** @param {string} label @param {string} definition @return {!HTMLElement} */
function defined(label, definition) {
  const element = Object.assign(make('span.term', label), {tabIndex: 0});
  element.setAttribute('aria-description', definition);
  element.addEventListener('focus', () => {
    element.scrollIntoView({block: 'nearest', inline: 'nearest'});
    const {left, top, height} = element.getBoundingClientRect();
    showTip(element, definition, left, top + height / 2);
  });
  element.addEventListener('blur', () => tip.hidden = true);
  return withTip(element, () => definition);
}

/** @param {string} key In TERMS. @param {string} label @return {!HTMLElement} */
function term(key, label = LABELS.get(key) ?? spaced(key.split('.').at(-1))) {
  return defined(label, definitionOf(key));
}
