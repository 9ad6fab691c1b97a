import { DEFAULT_DAYS, timeline as makeTimeline } from '../library/scans.js';
import { isComplete } from '../model/results.js';
import { uncheckedText } from '../report/caveats.js';
import { renderJson } from '../report/json.js';
import { caveatSections } from '../report/text/sections.js';
import { sections } from '../report/text/style.js';
import { defineCommand } from './shared/command.js';
import { amount, oneOf, SCAN_FLAGS } from './shared/flags.js';
import { ZONE_FLAG } from './shared/sheets.js';
import { scanOptions } from './shared/to-options.js';

export default defineCommand({
  name: 'timeline',
  operands: '[TARGET...]',
  summary: 'Show when each action will run, intended beside live',
  flags: {
    days: amount('how many days ahead to look', DEFAULT_DAYS),
    ...ZONE_FLAG,
    format: oneOf(['text', 'json', 'html'], 'the format of the report', 'text'),
    ...SCAN_FLAGS,
  },
  everyday: ['days', 'zone', 'format', 'address', 'offline'],
  examples: [
    ['schedfix timeline', 'The next week of every action under this folder'],
    ['schedfix timeline --days 30 --format html > month.html', 'A month, as charts'],
  ],
  async run(targets, args, terminal) {
    const { days, zone, format } = args;
    const result = await makeTimeline({ ...scanOptions(targets, args, terminal), days, zone });
    const { timeline } = result;

    if (format === 'json') terminal.print(renderJson(result));
    else if (format === 'html') {
      const { renderHtml } = await import('../report/html/index.js');
      terminal.print(renderHtml({ title: 'schedfix timeline', result, timeline }));
    } else {
      const style = await terminal.style();
      const chart = (await import('../report/text/timeline.js')).renderTimeline(timeline, style, result);
      const unchecked = uncheckedText(result.states);
      terminal.print(
        sections([[chart.trimEnd()], ...caveatSections(result, style), unchecked ? [`${unchecked}.`] : []]),
      );
    }
    return isComplete(result) ? 0 : 1;
  },
});
