// Each chip's tiles, a row for each column of its floor plan, shaded by one figure.
'use strict';

class HeatMap {
  static TITLE_HEIGHT = 20;
  static GAP = 14;
  static MOST_CELL = 26;

  /** @param {!Object} heat @param {!Object} report */
  constructor(heat, report) {
    Object.assign(this, {heat, tiles: report.machine.tiles, perTile: report.memory.per_tile});
    this.capacity = report.machine.tile.memory;
    this.across = Math.ceil(this.tiles / report.machine.exchange.columns);
    this.down = Math.ceil(this.tiles / this.across);
    this.figure =
        chooser('Shade by', [...Object.keys(heat.shares), 'memory'], () => this.drawing.redraw());
    if (!report.memory.fits) {
      this.figure.select.value = 'memory';
    }
    this.scale = make('span.soft');
    this.drawing =
        drawing('The tiles of each chip', width => this.layOut(width), pen => this.paint(pen));
    withTip(this.drawing.element, event => this.textAt(event));
  }

  /** @param {number} width @return {number} The height. */
  layOut(width) {
    const {chips} = this.heat;
    this.perRow = Math.round(Math.sqrt(chips));
    const room = (width + HeatMap.GAP) / this.perRow - HeatMap.GAP;
    this.cell = Math.min(room / this.across, HeatMap.MOST_CELL);
    this.title = chips > 1 ? HeatMap.TITLE_HEIGHT : 0;
    this.pitch = [this.across * this.cell + HeatMap.GAP, this.down * this.cell + this.title + 4];
    return Math.ceil(chips / this.perRow) * this.pitch[1];
  }

  /**
   * A tile's share of time in a state, or its share of memory in use, as a percentage.
   * @param {string} figure @param {number} tile Numbered across all the chips. @return {number}
   */
  percentOf(figure, tile) {
    return figure === 'memory' ? 100 * this.perTile[tile % this.perTile.length] / this.capacity :
                                 this.heat.shares[figure][tile];
  }

  /** @param {number} tile @return {number} The bytes by which it is over its memory. */
  excessOf(tile) { return this.perTile[tile % this.perTile.length] - this.capacity; }

  /** @param {!CanvasRenderingContext2D} pen */
  paint(pen) {
    const figure = this.figure.select.value;
    const colour = {memory: SERIES[5], idle: GREY}[figure] ?? PART_COLOURS.get(figure);
    const [labelColour, overColour] = [themed('soft'), themed('warning')];
    const values = Array.from(
        {length: this.heat.chips * this.tiles}, (_, tile) => this.percentOf(figure, tile));
    const largest = Math.max(largestOf(values), 1);
    const most = Math.min(largest, 100);
    const seam = this.cell > 5 ? 1 : 0;
    const faintest = 0.06;
    values.forEach((value, tile) => {
      const chip = Math.floor(tile / this.tiles);
      const own = tile % this.tiles;
      const left = chip % this.perRow * this.pitch[0];
      const top = Math.floor(chip / this.perRow) * this.pitch[1] + this.title;
      if (own === 0 && this.title > 0) {
        Object.assign(pen, {globalAlpha: 1, fillStyle: labelColour});
        pen.fillText(`chip ${chip}`, left, top - this.title / 2 + 1);
      }
      const isOver = figure === 'memory' && this.excessOf(tile) > 0;
      pen.fillStyle = isOver ? overColour : colour;
      pen.globalAlpha = isOver ? 1 : faintest + (1 - faintest) * value / most;
      const [x, right] =
          [0, 1].map(side => Math.round(left + (own % this.across + side) * this.cell));
      const [y, bottom] =
          [0, 1].map(side => Math.round(top + (Math.floor(own / this.across) + side) * this.cell));
      pen.fillRect(x, y, right - x - seam, bottom - y - seam);
    });
    const ramp =
        styled(make('span.ramp'), {background: `linear-gradient(90deg, ${colour}10, ${colour})`});
    const whole = figure === 'memory' ? 'a tile\'s memory' : 'the run';
    this.scale.replaceChildren('0%', ramp, `${Math.round(most)}% of ${whole}`);
    if (largest > most) {
      this.scale.append(' · ', legendEntry(overColour, 'over its memory'));
    }
  }

  /** @param {!MouseEvent} event @return {?string} */
  textAt({offsetX, offsetY}) {
    const column = Math.floor(offsetX / this.pitch[0]);
    const chip = Math.floor(offsetY / this.pitch[1]) * this.perRow + column;
    const x = Math.floor(offsetX % this.pitch[0] / this.cell);
    const own = Math.floor((offsetY % this.pitch[1] - this.title) / this.cell) * this.across + x;
    if (column >= this.perRow || chip >= this.heat.chips || x >= this.across || own < 0 ||
        own >= this.tiles) {
      return null;
    }
    const lines = [...Object.keys(this.heat.shares), 'memory'].map(
        figure => `${figure} ${Math.round(this.percentOf(figure, chip * this.tiles + own))}%`);
    const excess = this.excessOf(chip * this.tiles + own);
    const over = excess > 0 ? `: ${counted(excess, 'byte')} over` : '';
    return [`chip ${chip}, tile ${own}${over}`, ...lines].join('\n');
  }
}

/** @param {!Object} heat @param {!Object} report @return {!HTMLElement} */
function heatMapSection(heat, report) {
  const map = new HeatMap(heat, report);
  const cut = heat.chips < heat.working_chips ?
      ` It is cut to the first ${heat.chips} of ${heat.working_chips} chips.` :
      '';
  return section(
      heat.chips > 1 ? 'The chips' : 'The chip',
      `A cell is a tile, and a row is one column of the floor plan, from the spine outwards.${cut}`,
      make('div.controls', map.figure.element, map.scale), map.drawing.element);
}
