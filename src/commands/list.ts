import { list } from '../library/forecasts.js';
import { defineCommand } from './shared/command.js';
import { toggle } from './shared/flags.js';
import { printSheet, SHEET_FLAGS } from './shared/sheets.js';
import { scanOptions } from './shared/to-options.js';

export default defineCommand({
  name: 'list',
  operands: '[TARGET...]',
  summary: 'List every scheduled action, with its next run',
  flags: { all: toggle("Every action in the states' accounts and regions"), ...SHEET_FLAGS },
  everyday: ['all', 'zone', 'format', 'address', 'offline'],
  examples: [
    ['schedfix list --zone Europe/Berlin', 'What is scheduled under this folder'],
    ['schedfix list s3://states/ --all --format csv > actions.csv', 'An inventory of a fleet'],
  ],
  async run(targets, args, terminal) {
    const result = await list({ ...scanOptions(targets, args, terminal), all: args.all, zone: args.zone });
    const { listSheet, listCsv } = await import('../report/tables/list.js');
    return printSheet(result, { sheet: listSheet, csv: listCsv }, args.format, terminal);
  },
});
