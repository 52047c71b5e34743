// Uses every control of a page, then replaces the page with what it found and all its text.
'use strict';

function hover(element, across = 0) {
  const {left, top} = element.getBoundingClientRect();
  const place = {clientX: left + across, clientY: top + 30};
  element.dispatchEvent(new MouseEvent('mousemove', place));
  return document.getElementById('tip').textContent;
}

function isBlank(canvas) {
  return !canvas.getContext('2d')
              .getImageData(0, 0, canvas.width, canvas.height)
              .data.some(Boolean);
}

for (const select of document.querySelectorAll('select')) {
  for (const option of select.options) {
    select.value = option.value;
    select.dispatchEvent(new Event('change'));
  }
}
document.querySelectorAll('tr.opens:not([aria-expanded])').forEach(row => row.click());

const canvases = [...document.querySelectorAll('canvas')];
const tips = [...document.querySelectorAll('.drawing')].map(
    canvas => `tip: ${hover(canvas, 40)} ${hover(canvas, 400)}`);
const text = [document.querySelector('main').innerText, ...tips].join('\n');
const checks = {
  'a canvas is blank': canvases.some(isBlank),
  'a name became markup': document.getElementById('markup'),
  'a figure is not a number': /NaN|undefined|Infinity/.test(text),
  'a term has no definition': [...document.querySelectorAll('.term')].some(term => !hover(term)),
  'a column of figures has no heading':
      [...document.querySelectorAll('th.number')].some(heading => !heading.textContent),
  'it loads another file': document.querySelector('[src], link[href]'),
};
faults.push(...Object.keys(checks).filter(fault => checks[fault]));
document.documentElement.textContent =
    `canvases ${canvases.length}; faults: ${faults.join(', ') || 'none'}\n${text}`;
