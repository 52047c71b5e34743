// The page of one run, or of one plan.
'use strict';

/** @param {!Array<!Object>} keys @return {!HTMLElement} */
function machineSection(keys) {
  const columns = [
    textColumn('key', ({key, meaning}) => defined(key, sentence(meaning))),
    {...textColumn('value', ({value}) => value), kind: 'number'},
    proseColumn('meaning', ({meaning}) => meaning),
  ];
  return make('section', make('details', make('summary', 'The machine'), table(columns, keys)));
}

/** @param {!Object} report A plan's. @return {Content} */
function notesSection(report) {
  return report.notes.length > 0 ? make('section', findings(noteFindings(report))) : '';
}

/** @param {!Object} report @return {!Array<Content>} */
function pictureSections(report) {
  return [
    timelineSection(data.timeline, report),
    make('div.pair', tileMemorySection(report), liveBytesSection(report, data.live)),
    heatMapSection(data.heat, report),
  ];
}

function showRun() {
  const {report} = data;
  const {machine} = report;
  const families = familiesOf(report);
  const chips = machine.chips > 1 ? `${counted(machine.chips, 'chip')} of ` : '';
  const replicas = report.replicas > 1 ? `, as ${counted(report.replicas, 'replica')}` : '';
  const subtitle = `on ${machine.name}: ${chips}${counted(machine.tiles, 'tile')} at ${
      siText(machine.clock, 'Hz')}${replicas}`;
  const diagnosis = 'cycles' in report ?
      [bottleneckSection(report, families), chipsSection(report)] :
      [notesSection(report)];
  showPage(
      data.title, subtitle, runCards(report), overflowSection(report), ...diagnosis,
      trainingSection(report), energySection(report),
      ...data.timeline ? pictureSections(report) : [], opsSection(families, report),
      plansSection(families), machineSection(data.machine));
}

showRun();
