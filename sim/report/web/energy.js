// Where the energy and the area go.
'use strict';

/** @param {!Object} report @return {Content} */
function energySection({energy, area}) {
  const bars = [];
  if (energy?.joules > 0) {
    const textOf = (joules, share) => `${siText(joules, 'J')} (${percentText(share)})`;
    bars.push(stackedBar(
        `The run's ${siText(energy.joules, 'J')}`, partsOf('energy.', energy.parts, textOf)));
  }
  if (area) {
    const textOf = mm2 => `${threeFigures(mm2)} mm²`;
    bars.push(
        stackedBar(`A chip's ${withCommas(area.mm2)} mm²`, partsOf('area.', area.parts, textOf)));
  }
  const caveat =
      'Public figures calibrate this model, and none validates it. Use it to compare designs, not to predict a meter\'s reading.';
  return bars.length > 0 ? section('Energy and area', caveat, make('div.pair', ...bars)) : '';
}
