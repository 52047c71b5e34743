// The ops of each tile set, and the states of each band of tiles, along one axis of cycles.
'use strict';

class Timeline {
  static LABEL_WIDTH = 132;
  static AXIS_HEIGHT = 24;
  static ROW_GAP = 2;
  static CHIP_GAP = 10;

  /** @param {!Object} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.view = [0, timeline.end];
    this.rows = this.layOut();
    const last = this.rows.at(-1);
    this.height = last.top + last.height + Timeline.AXIS_HEIGHT;
    this.drawing = drawing(() => this.height, (pen, width) => this.paint(pen, width));
    withTip(this.drawing.element, event => this.textAt(event));
    this.zoomOnDrag(this.drawing.element);
  }

  /** @return {!Array<!Object>} Chip by chip, its tracks and then its bands. */
  layOut() {
    const {tracks, bands} = this.timeline;
    const height = bands.length > 20 ? 14 : 22;
    const chips = grouped([...tracks, ...bands], row => row.chip);
    const rows = [];
    let top = 0;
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
    this.left = Timeline.LABEL_WIDTH + (chips.size > 1 ? 48 : 0);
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

  /** @param {number} cycle @return {number} With the steps that were not simulated. */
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
      Object.assign(pen, {fillStyle: row.shares ? INK.text : INK.strong, textAlign: 'right'});
      pen.fillText(row.label, this.left - 10, row.top + row.height / 2);
      if (row.shares) {
        this.paintBand(pen, row);
      } else {
        this.paintTrack(pen, row);
      }
    }
    this.paintAxis(pen);
  }

  /** @param {!CanvasRenderingContext2D} pen @param {!Object} band */
  paintBand(pen, band) {
    for (let x = this.left; x < this.width; ++x) {
      let bottom = band.top + band.height;
      for (const [state, share] of this.sharesAt(band, x)) {
        const height = Math.min(share * band.height, bottom - band.top);
        bottom -= height;
        pen.fillStyle = STATE_COLOURS.get(state);
        pen.fillRect(x, bottom, 1, height);
      }
    }
  }

  /** @param {!CanvasRenderingContext2D} pen @param {!Object} track */
  paintTrack(pen, track) {
    const shades = ['#3d4a5e', '#66758c'];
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

  /** @param {!CanvasRenderingContext2D} pen */
  paintAxis(pen) {
    const [begin, end] = this.view;
    const bottom = this.height - Timeline.AXIS_HEIGHT;
    const decade = 10 ** Math.floor(Math.log10((end - begin) / 4));
    const step =
        Math.max(1, decade * [1, 2, 5].find(times => (end - begin) / (decade * times) <= 9));
    for (let cycle = Math.ceil(begin / step) * step; cycle <= end; cycle += step) {
      const x = this.xOf(cycle);
      Object.assign(
          pen, {fillStyle: INK.text, textAlign: x > this.width - 40 ? 'right' : 'center'});
      pen.fillRect(x, bottom + 2, 1, 4);
      pen.fillText(withCommas(this.inWholeRun(cycle)), x, bottom + 16);
    }
    for (const skip of this.timeline.skips.filter(one => one.at > begin)) {
      pen.fillStyle = '#fff';
      pen.fillRect(this.xOf(skip.at) - 4, 0, 8, bottom);
      pen.fillStyle = INK.strong;
      pen.fillRect(this.xOf(skip.at) - 1, 0, 2, bottom);
    }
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

  /** @param {!HTMLElement} canvas */
  zoomOnDrag(canvas) {
    const leastDrag = 8;
    let pressedAt = null;
    const show = view => {
      this.view = view;
      this.drawing.redraw();
    };
    canvas.style.cursor = 'crosshair';
    canvas.addEventListener('mousedown', event => pressedAt = event.offsetX);
    canvas.addEventListener('mouseleave', () => pressedAt = null);
    canvas.addEventListener('dblclick', () => show([0, this.timeline.end]));
    canvas.addEventListener('mouseup', ({offsetX}) => {
      const ends = [pressedAt ?? offsetX, offsetX].sort((a, b) => a - b);
      const view = ends.map(x => this.cycleAt(x));
      if (ends[1] - ends[0] >= leastDrag && view[1] - view[0] >= this.timeline.bin) {
        show(view);
      }
    });
  }
}

/** @param {!Object} timeline @param {!HTMLElement} legend @return {!HTMLElement} */
function timelineSection(timeline, legend) {
  const {skips, bin, omissions} = timeline;
  const sentences =
      [`The share of each group of tiles in each state, in bins of ${counted(bin, 'cycle')}.`];
  if (skips.length > 0) {
    const counts = skips.map(skip => counted(skip.count, skip.unit)).join(', ');
    sentences.push(
        skips.length === 1 ? `The black line stands for ${counts} like those before it.` :
                             `The black lines stand for ${counts}, each like those before it.`);
  }
  sentences.push(...omissions.map(omission => `It is ${omission}.`));
  sentences.push('Drag to zoom, and double-click to go back.');
  const picture = timeline.end > 0 ? new Timeline(timeline).drawing.element : '';
  return section('Timeline', sentences.join(' '), picture, legend);
}
