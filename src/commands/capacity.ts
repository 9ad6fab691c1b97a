import { capacity } from '../library/forecasts.js';
import { defineCommand } from './shared/command.js';
import { amount, text } from './shared/flags.js';
import { printSheet, SHEET_FLAGS } from './shared/sheets.js';
import { scanOptions } from './shared/to-options.js';

export default defineCommand({
  name: 'capacity',
  operands: '[TARGET...]',
  summary: "Show each group's and target's bounds at a time, or over days",
  flags: {
    at: text('TIME', "such as '2027-03-15 16:00', on the clock of --zone", 'now'),
    days: amount('also show every change in this many days'),
    ...SHEET_FLAGS,
  },
  everyday: ['at', 'days', 'zone', 'format', 'address', 'offline'],
  examples: [
    ["schedfix capacity --at '2027-03-15 09:00' --zone America/New_York", 'The bounds on a Monday morning'],
    ['schedfix capacity --days 7', 'The lowest and highest bounds this week, and every change'],
  ],
  async run(targets, args, terminal) {
    const { at, days, zone, format } = args;
    const result = await capacity({ ...scanOptions(targets, args, terminal), at, days, zone });
    const { capacitySheet, capacityCsv } = await import('../report/tables/capacity.js');
    return printSheet(result, { sheet: capacitySheet, csv: capacityCsv }, format, terminal);
  },
});
