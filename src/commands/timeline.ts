import { SchedfixError } from '../model/errors.js';
import { isComplete } from '../model/results.js';
import { renderJson } from '../report/json.js';
import { uncheckedText } from '../report/caveats.js';
import { caveatSections } from '../report/text/caveats.js';
import { sections } from '../report/text/style.js';
import { survey } from '../scan/survey.js';
import { defineCommand } from './shared/command.js';
import { amount, oneOf, SCAN_FLAGS } from './shared/flags.js';
import { DEFAULT_DAYS, html, timelineOf } from './shared/reports.js';
import { scanOptions } from './shared/to-options.js';

const MAX_DAYS = 366;

export default defineCommand({
  name: 'timeline',
  operands: '[TARGET...]',
  summary: 'Show when each action will run, intended beside live',
  flags: {
    days: amount('how many days ahead to look', DEFAULT_DAYS),
    format: oneOf(['text', 'json', 'html'], 'the format of the report', 'text'),
    ...SCAN_FLAGS,
  },
  examples: [
    ['schedfix timeline', 'The next week of every action under this folder'],
    ['schedfix timeline --days 30 --format html > month.html', 'A month, as charts'],
  ],
  async run(targets, args, terminal) {
    const { days = DEFAULT_DAYS, format } = args;
    if (!Number.isInteger(days) || days < 1 || days > MAX_DAYS)
      throw new SchedfixError('usage', `--days takes a whole number from 1 to ${MAX_DAYS}.`);
    const surveyed = await survey(scanOptions(targets, args, terminal));
    const { result } = surveyed;
    const timeline = await timelineOf(surveyed, args.address, days);

    if (format === 'json') terminal.print(renderJson({ ...result, timeline }));
    else if (format === 'html') terminal.print(await html('schedfix timeline', result, timeline));
    else {
      const style = await terminal.style();
      const chart = (await import('../report/text/timeline.js')).renderTimeline(timeline, style);
      const unchecked = uncheckedText(result.states);
      terminal.print(
        sections([[chart.trimEnd()], ...caveatSections(result, style), unchecked ? [`${unchecked}.`] : []]),
      );
    }
    return isComplete(result) ? 0 : 1;
  },
});
