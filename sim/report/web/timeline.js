// The ops of each tile set, and the states of each band of tiles, along one axis of cycles.
'use strict';

class Timeline {
  static LABEL_WIDTH = 132;
  static CHIP_LABEL_WIDTH = 48;
  static TALL_ROW = 22;
  static SHORT_ROW = 14;
  static MOST_TALL_ROWS = 20;
  static AXIS_HEIGHT = 24;
  static ROW_GAP = 2;
  static CHIP_GAP = 10;
  static STEP_HEIGHT = 22;

  /** @param {!Object} timeline @param {!Array<{at: number, name: string}>} steps */
  constructor(timeline, steps) {
    Object.assign(this, {timeline, steps, view: [0, timeline.end]});
    this.rows = this.layOut();
    const last = this.rows.at(-1);
    this.height = last.top + last.height + Timeline.AXIS_HEIGHT;
    this.drawing = drawing('Timeline', () => this.height, (pen, width) => this.paint(pen, width));
    this.selection = Object.assign(make('div.selection'), {hidden: true});
    this.reset = button('button', 'Whole run', () => this.show([0, timeline.end]));
    this.range = make('span.soft');
    this.element = make('div.sideways', make('div.timeline', this.drawing.element, this.selection));
    withTip(this.drawing.element, event => this.selection.hidden ? this.textAt(event) : null);
    this.zoomOnDrag(this.drawing.element);
  }

  /** @return {!Array<!Object>} Chip by chip, its tracks and then its bands. */
  layOut() {
    const {tracks, bands} = this.timeline;
    const height = bands.length > Timeline.MOST_TALL_ROWS ? Timeline.SHORT_ROW : Timeline.TALL_ROW;
    const chips = grouped([...tracks, ...bands], row => row.chip);
    const rows = [];
    let top = this.steps.length > 0 ? Timeline.STEP_HEIGHT : 0;
    for (const [chip, own] of [...chips].sort((a, b) => a[0] - b[0])) {
      for (const row of own.filter(row => row.shares || row.runs.length > 0)) {
        const tiles = row.io ? 'IO tiles' : `tiles ${row.first}–${row.first + row.size - 1}`;
        const ops = row.name === 'compute tiles' ? 'ops' : `ops on ${row.name}`;
        const label = `${chips.size > 1 ? `chip ${chip}: ` : ''}${row.shares ? tiles : ops}`;
        rows.push({...row, label, top, height});
        top += height + Timeline.ROW_GAP;
      }
      top += Timeline.CHIP_GAP;
    }
    this.left = Timeline.LABEL_WIDTH + (chips.size > 1 ? Timeline.CHIP_LABEL_WIDTH : 0);
    return rows;
  }

  /** @param {number} cycle @return {number} */
  xOf(cycle) {
    const [begin, end] = this.view;
    return this.left + (cycle - begin) / (end - begin) * (this.width - this.left);
  }

  /** @param {number} x @return {number} */
  cycleAt(x) {
    const [begin, end] = this.view;
    return begin + Math.max(x - this.left, 0) / (this.width - this.left) * (end - begin);
  }

  /**
   * A cycle of the trace as a cycle of the whole run, which includes the steps that were skipped.
   * @param {number} cycle @return {number}
   */
  inWholeRun(cycle) {
    const earlier = this.timeline.skips.filter(skip => skip.at <= cycle);
    return earlier.reduce((sum, skip) => sum + skip.cycles, cycle);
  }

  /**
   * @param {!Object} band @param {number} x @return {!Array<[string, number]>} Each state's share
   *     there.
   */
  sharesAt(band, x) {
    const first = Math.floor(this.cycleAt(x) / this.timeline.bin);
    const end = Math.max(first + 1, Math.floor(this.cycleAt(x + 1) / this.timeline.bin));
    return Object.entries(band.shares).map(([state, bins]) => {
      const covered = bins.slice(first, end);
      return [state, sumOf(covered) / Math.max(covered.length, 1) / 100];
    });
  }

  /** @param {!CanvasRenderingContext2D} pen @param {number} width */
  paint(pen, width) {
    this.width = width;
    for (const row of this.rows) {
      Object.assign(pen, {fillStyle: themed(row.shares ? 'soft' : 'ink'), textAlign: 'right'});
      pen.fillText(row.label, this.left - 10, row.top + row.height / 2);
      if (row.shares) {
        this.paintBand(pen, row);
      } else {
        this.paintTrack(pen, row);
      }
    }
    this.paintSteps(pen);
    this.paintSkips(pen);
    this.paintAxis(pen);
    const [begin, end] = this.view;
    this.reset.disabled = begin === 0 && end === this.timeline.end;
    this.range.textContent =
        `cycles ${withCommas(this.inWholeRun(begin))} to ${withCommas(this.inWholeRun(end))}`;
  }

  /** @param {!CanvasRenderingContext2D} pen @param {!Object} band */
  paintBand(pen, band) {
    for (let x = this.left; x < this.width; ++x) {
      let bottom = band.top + band.height;
      for (const [state, share] of this.sharesAt(band, x)) {
        const height = Math.min(share * band.height, bottom - band.top);
        bottom -= height;
        pen.fillStyle = PART_COLOURS.get(state);
        pen.fillRect(x, bottom, 1, height);
      }
    }
  }

  /** @param {!CanvasRenderingContext2D} pen @param {!Object} track */
  paintTrack(pen, track) {
    const shades = ['#46546a', '#66758c'];
    pen.textAlign = 'center';
    track.runs.forEach((run, position) => {
      const left = Math.max(this.xOf(run.begin), this.left);
      const width = Math.min(this.xOf(run.end), this.width) - left;
      if (width > 0) {
        pen.fillStyle = shades[position % shades.length];
        pen.fillRect(left, track.top, width, track.height);
        const fits = name => pen.measureText(name).width + 4 < width;
        pen.fillStyle = '#fff';
        pen.fillText(
            [run.op, run.op.split(/[/ ]/).at(-1)].find(fits) ?? '', left + width / 2,
            track.top + track.height / 2 + 1);
      }
    });
  }

  /**
   * Writes each label that has room beside the one before it.
   * @param {!CanvasRenderingContext2D} pen @param {number} y
   * @param {!Array<{text: string, left: number}>} labels From left to right.
   */
  paintLabels(pen, y, labels) {
    const gap = 8;
    let free = 0;
    Object.assign(pen, {fillStyle: themed('soft'), textAlign: 'left'});
    for (const {text, left} of labels) {
      const right = left + pen.measureText(text).width;
      if (left >= free && right <= this.width) {
        pen.fillText(text, left, y);
        free = right + gap;
      }
    }
  }

  /** @param {!CanvasRenderingContext2D} pen */
  paintSteps(pen) {
    const leastRoom = 6;
    const [begin, end] = this.view;
    const shown = this.steps.filter(({at}) => begin <= at && at <= end);
    const stride = Math.ceil(shown.length * leastRoom / (this.width - this.left));
    const marked = shown.filter((_, position) => position % stride === 0);
    pen.fillStyle = `${themed('ink')}88`;
    marked.forEach(
        ({at}) => pen.fillRect(Math.round(this.xOf(at)), 2, 1, this.height - Timeline.AXIS_HEIGHT));
    const labels = marked.map(({at, name}) => ({text: name, left: this.xOf(at) + 5}));
    this.paintLabels(pen, Timeline.STEP_HEIGHT / 2 - 1, labels);
  }

  /** @param {!CanvasRenderingContext2D} pen */
  paintSkips(pen) {
    const top = this.rows[0].top;
    const height = this.height - Timeline.AXIS_HEIGHT - top;
    for (const skip of this.timeline.skips.filter(one => one.at > this.view[0])) {
      pen.fillStyle = themed('panel');
      pen.fillRect(this.xOf(skip.at) - 5, top, 10, height);
      pen.fillStyle = themed('ink');
      pen.fillRect(this.xOf(skip.at) - 2, top, 4, height);
    }
  }

  /** @param {!CanvasRenderingContext2D} pen */
  paintAxis(pen) {
    const [begin, end] = this.view;
    const bottom = this.height - Timeline.AXIS_HEIGHT;
    const widthOf = text => pen.measureText(text).width;
    const room = widthOf(withCommas(this.inWholeRun(end))) + 40;
    const step = roundStep(Math.max(1, (end - begin) * room / (this.width - this.left)));
    // The ticks are round in the whole run's cycles, so they start afresh after each skip.
    const starts = [0, ...this.timeline.skips.map(skip => skip.at)];
    const ticks = starts.flatMap((start, i) => {
      const skipped = this.inWholeRun(start) - start;
      const [from, to] = [Math.max(start, begin), Math.min(starts[i + 1] ?? end, end)];
      return multiplesOf(step, from + skipped, to + skipped)
          .map(cycle => ({text: withCommas(cycle), x: this.xOf(cycle - skipped)}));
    });
    pen.fillStyle = themed('soft');
    ticks.forEach(({x}) => pen.fillRect(x, bottom + 2, 1, 4));
    this.paintLabels(
        pen, bottom + 16, ticks.map(({text, x}) => ({text, left: x - widthOf(text) / 2})));
  }

  /** @param {!MouseEvent} event @return {?string} */
  textAt({offsetX, offsetY}) {
    const row = this.rows.find(({top, height}) => offsetY < top + height + Timeline.ROW_GAP);
    const cycle = this.cycleAt(offsetX);
    if (!row || offsetX < this.left) {
      return null;
    }
    if (row.runs) {
      const run = row.runs.find(({begin, end}) => begin <= cycle && cycle < end);
      return run &&
          `${run.op}\n${counted(run.end - run.begin, 'cycle')} from ${
                 withCommas(this.inWholeRun(run.begin))}`;
    }
    const shares = this.sharesAt(row, offsetX).filter(([, share]) => share > 0);
    const lines = shares.map(([state, share]) => `${state} ${Math.round(100 * share)}%`);
    return [`${row.label}, cycle ${withCommas(this.inWholeRun(cycle))}`, ...lines].join('\n');
  }

  /** @param {!Array<number>} view Its first and last cycles. */
  show(view) {
    this.view = view;
    this.drawing.redraw();
  }

  /**
   * Zooms to a dragged range. It listens on the window, since a drag may end off the canvas.
   * @param {!HTMLElement} canvas
   */
  zoomOnDrag(canvas) {
    const leastDrag = 8;
    let pressedAt = null;
    const xOf = event => Math.min(
        Math.max(event.clientX - canvas.getBoundingClientRect().left, this.left), this.width);
    const endsOf = event => [pressedAt, xOf(event)].sort((a, b) => a - b);
    const endDrag = () => {
      pressedAt = null;
      this.selection.hidden = true;
    };
    canvas.addEventListener('dblclick', () => this.reset.click());
    canvas.addEventListener('pointerdown', event => {
      if (event.button === 0) {
        pressedAt = xOf(event);
      }
    });
    addEventListener('pointermove', event => {
      if (pressedAt !== null) {
        const [left, right] = endsOf(event);
        styled(this.selection, {left: `${left}px`, width: `${right - left}px`}).hidden = false;
      }
    });
    addEventListener('pointerup', event => {
      const [left, right] = endsOf(event);
      const view = [left, right].map(x => this.cycleAt(x));
      if (pressedAt !== null && right - left >= leastDrag &&
          view[1] - view[0] >= this.timeline.bin) {
        this.show(view);
      }
      endDrag();
    });
    addEventListener('pointercancel', endDrag);
  }
}

/**
 * Where the steps begin. A training step takes several turns of the loop. A pipeline takes a new
 * step in at each turn, and then has turns that only drain it.
 * @param {!Object} timeline @param {!Object} report @return {!Array<{at: number, name: string}>}
 */
function stepMarks({turns, skips}, {steps, training}) {
  const skipped = (unit, until) =>
      sumOf(skips.filter(skip => skip.unit === unit && skip.at <= until).map(skip => skip.count));
  const turnsInStep = training ?
      (turns.length + skipped('turn', Infinity)) / (steps - skipped('step', Infinity)) :
      1;
  if (turns.length < 2 || !Number.isInteger(turnsInStep)) {
    return [];
  }
  const marks = turns.map(
      (at, position) =>
          ({at, step: (position + skipped('turn', at)) / turnsInStep + skipped('step', at)}));
  return marks.filter(({step}) => Number.isInteger(step) && step <= steps)
      .map(
          ({at, step}) => ({at, name: step < steps ? `step ${withCommas(step + 1)}` : 'draining'}));
}

/** @param {!Object} timeline @param {!Object} report @return {Content} */
function timelineSection(timeline, report) {
  const {skips, bin, omissions} = timeline;
  if (timeline.end === 0) {
    return '';
  }
  const sentences =
      [`The share of each group of tiles in each state, in bins of ${counted(bin, 'cycle')}.`];
  if (skips.length > 0) {
    const counts = [...grouped(skips, skip => skip.unit)]
                       .map(([unit, own]) => counted(sumOf(own.map(skip => skip.count)), unit))
                       .join(' and ');
    sentences.push(
        skips.length === 1 ? `The thick line stands for ${counts} like those before it.` :
                             `The thick lines stand for ${counts}, each like those before it.`);
  }
  sentences.push(...omissions.map(omission => `It is ${omission}.`), 'Drag to zoom.');
  const picture = new Timeline(timeline, stepMarks(timeline, report));
  return section(
      'Timeline', sentences.join(' '), make('div.controls', picture.reset, picture.range),
      picture.element, stateBar(report));
}
