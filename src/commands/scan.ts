import { explainRule, listRules, packageVersion } from '../library/explain.js';
import { saveBaseline } from '../library/files.js';
import { fromRepositoryRoot } from '../library/repository-paths.js';
import { scan, timeline, type TimelineResult } from '../library/scans.js';
import { SEVERITIES } from '../model/finding.js';
import { isComplete, type ScanResult } from '../model/results.js';
import { count } from '../model/text.js';
import { fails, type FailOn } from '../report/findings.js';
import { renderJson } from '../report/json.js';
import { renderScan } from '../report/text/scan.js';
import { defineCommand } from './shared/command.js';
import { EFFECT_FLAGS, oneOf, SCAN_FLAGS, text, type Args } from './shared/flags.js';
import type { Terminal } from './shared/terminal.js';
import { scanOptions } from './shared/to-options.js';

const flags = {
  format: oneOf(['text', 'json', 'html', 'sarif', 'markdown', 'junit'], 'the format of the report', 'text'),
  'fail-on': oneOf([...SEVERITIES, 'never'], 'the least severity that exits 2', 'warning'),
  baseline: text('FILE', 'leave out the findings that this baseline lists'),
  'write-baseline': text('FILE', 'record every finding as known, in this file'),
  ...EFFECT_FLAGS,
  ...SCAN_FLAGS,
};

async function render(
  result: ScanResult | TimelineResult,
  args: Args<typeof flags>,
  failOn: FailOn,
  terminal: Terminal,
): Promise<string> {
  if ('timeline' in result) {
    const { renderHtml } = await import('../report/html/index.js');
    return renderHtml({ title: 'schedfix scan', result, timeline: result.timeline });
  }
  switch (args.format) {
    case 'json':
      return renderJson(result);
    case 'markdown':
      return (await import('../report/markdown/scan.js')).renderMarkdown(result);
    case 'junit':
      return (await import('../report/junit.js')).renderJunit(result, failOn);
    case 'sarif': {
      const rules = listRules().map((rule) => ({ ...rule, help: explainRule(rule.id).page }));
      const tool = { version: packageVersion(), rules, fromRoot: fromRepositoryRoot(process.cwd()) };
      return (await import('../report/sarif.js')).renderSarif(result, tool);
    }
    default:
      return renderScan(result, await terminal.style());
  }
}

export default defineCommand({
  name: 'scan',
  operands: '[TARGET...]',
  summary: 'Report findings. Never writes, never locks',
  flags,
  everyday: ['offline', 'format', 'fail-on', 'address', 'profile', 'region'],
  examples: [
    ['schedfix scan', 'Every state under this folder, against AWS'],
    ['schedfix scan prod.tfstate --offline', 'One file, with no network'],
    ['terraform state pull | schedfix scan -', 'A state from any backend'],
    ['schedfix scan s3://states/ --role-name audit', 'A fleet across accounts'],
  ],
  async run(targets, args, terminal) {
    const newBaseline = args['write-baseline'];
    const failOn = newBaseline === undefined ? (args['fail-on'] ?? 'warning') : 'never';
    const result = await (args.format === 'html' ? timeline : scan)({
      ...scanOptions(targets, args, terminal),
      effectDays: args.days,
      ...(args.format === 'html' && { days: args.days }),
      baseline: newBaseline === undefined ? args.baseline : undefined,
    });
    terminal.print(await render(result, args, failOn, terminal));

    if (newBaseline !== undefined && isComplete(result)) {
      await saveBaseline(newBaseline, result.findings);
      terminal.tell(`Recorded ${count(result.findings.length, 'finding')} in ${newBaseline}.\n`);
    } else if (newBaseline !== undefined) {
      terminal.tell(
        `${newBaseline} was not written, since an incomplete scan would drop known findings from it.\n`,
      );
    }
    if (!isComplete(result)) return 1;
    return result.findings.some((finding) => fails(finding, failOn)) ? 2 : 0;
  },
});
