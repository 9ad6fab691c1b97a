import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { renderHtml } from '../../src/report/html/index.js';
import { brokenSite } from '../apply/support/site.js';
import { cli } from '../support/cli.js';
import { ROOT } from '../support/files.js';
import { finding, groupSchedule, targetAction } from '../timeline/builders.js';
import { fleetReport, fullReport, HOSTILE, report } from '../timeline/reports.js';
import { longPlanReport, officeHoursReport } from './html-reports.js';

const tagsOf = (html) => html.match(/<\/?[a-z][a-z\d]*/g);

it('has the same elements whatever text the state holds', () => {
  const html = renderHtml(fullReport(HOSTILE));
  expect(tagsOf(html)).toEqual(tagsOf(renderHtml(fullReport('harmless'))));
  expect([html.includes('\u001b'), html.includes('\u202e')]).toEqual([false, false]);
});

it('allows only its own script and styles', () => {
  const html = renderHtml(report({}));
  const policy = /Content-Security-Policy" content="([^"]+)"/.exec(html)[1].replaceAll('&#39;', "'");
  expect(policy).toMatch(/^default-src 'none';/);
  for (const tag of ['style', 'script']) {
    const source = new RegExp(`<${tag}>([^]*)</${tag}>`).exec(html)[1];
    expect(policy).toContain(`${tag}-src 'sha256-${createHash('sha256').update(source).digest('base64')}';`);
  }
});

it.each([
  ['module.shop.action.morning', 'end_time'],
  ['urn:pulumi:dev::shop::aws:appautoscaling/scheduledAction:ScheduledAction::morning', 'endTime'],
])("shows the diff of %s in its tool's spelling", (address, name) => {
  expect(renderHtml(report({ findings: [finding({ address })] }))).toContain(
    `<pre><ins>+ ${name} = &quot;2027-01-06T00:00:00Z&quot;</ins>`,
  );
});

it("shows a plan's steps and what it holds back", () => {
  const plan = /<section id="plan"[^]*?<\/section>/.exec(renderHtml(fullReport('Asia/Tokyo')))[0];
  expect(plan).toMatch(/<ins>\+[^<]*time_zone[^<]*Asia\/Tokyo/);
  expect(plan).toMatch(
    /Held back[^]*Capacity stays at Asia\/Tokyo[^]*--allow overdue-action[^]*<ins>\+ schedule/,
  );
});

it('puts unread states first, and does not call the scan clean', () => {
  const error = { code: 'truncated-state', message: 'It is cut short.' };
  const html = renderHtml(report({ states: [{ source: 'old.tfstate', status: 'error', error }] }));
  expect(html).toMatch(
    /<main>\s*<section id="gaps"[^]*1 state could not be checked in full[^]*It is cut short\./,
  );
  expect(html).toContain('No findings, but 1 state could not be checked in full.');
});

it('draws a cross for each run that should not happen', () => {
  const subject = targetAction({ stored: { endTime: '2027-01-06T00:00:00Z' }, live: { endTime: null } });
  const html = renderHtml(report({ subjects: [subject] }));
  expect(html.match(/class="cross" x=/g)).toHaveLength(5);
  expect(html).toContain('5 runs should not happen');
});

it('claims nothing about AWS when it was not compared', () => {
  const html = renderHtml(report({ subjects: [groupSchedule({ live: 'unknown' })] }));
  expect(html).toContain('1 action not compared with AWS');
  expect(html).not.toMatch(/>Live<|should not happen/);
});

it('holds the chart of every group, however many there are', () => {
  const charts = renderHtml(fleetReport(130)).matchAll(/<script type="application\/json">(\{.*?)<\/script>/g);
  expect(new Set([...charts].map(([, json]) => JSON.parse(json).title)).size).toBe(130);
});

it("carries every zone's offsets for its own span alone", () => {
  const [, json] = /<script type="application\/json">(\[.*?)<\/script>/.exec(renderHtml(officeHoursReport()));
  const clockOf = (name) => JSON.parse(json).find(({ names }) => names.includes(name));
  const hour = 3_600_000;
  expect(clockOf('US/Eastern')).toMatchObject({
    changes: [Date.parse('2027-03-14T07:00:00Z')],
    offsets: [-5 * hour, -4 * hour],
  });
  expect(clockOf('America/Vancouver')).toMatchObject({ changes: [], offsets: [-7 * hour] });
  expect(json.length).toBeLessThan(16_000);
});

describe('a dry run', () => {
  async function dryRun(site, ...flags) {
    return (await site.cli(['repair', '--dry-run', '--format', 'html', ...flags])).stdout;
  }
  const spellings = (html) => new Set(html.match(/end_?time(?= =|<\/code>)/gi));

  it('spells a field one way, in a finding and in a write to AWS', async () => {
    const html = await dryRun(await brokenSite());
    expect(html).toMatch(/Put action in AWS[^]*?<ins>\+ end_time/);
    expect(spellings(html)).toEqual(new Set(['end_time']));
  });

  it('under --live-from says that dropping the flag releases the write, and spells its field the same', async () => {
    const flags = ['--live-from', 'live.json', '--now', '2026-12-25T12:00:00Z'];
    const cwd = join(ROOT, 'examples/demo');
    const html = await dryRun({ cli: (args) => cli(args, { cwd }) }, ...flags);
    expect(html).toContain('under --live-from: plan again without that flag.');
    expect(html).not.toContain('No flag');
    expect(spellings(html)).toEqual(new Set(['end_time']));
  });
});

it('leads a long plan with its counts and its irreversible write, whose row is open', () => {
  const plan = /<section id="plan"[^]*?<\/section>/.exec(renderHtml(longPlanReport()))[0];
  const [overview, ...rows] = plan.split('<details');
  expect(overview).toMatch(
    /1 AWS write, 12 state patches[^]*May be irreversible[^]*The start has passed[^]*team8/,
  );
  expect(rows.filter((row) => row.startsWith(' open'))).toEqual([expect.stringContaining('team8.tfstate')]);
});

describe("a plan's effects", () => {
  const effect = {
    source: 'prod.tfstate',
    address: HOSTILE,
    timeZone: 'Europe/Berlin',
    notEvaluated: null,
    sizes: [],
    bounds: [],
    laterAt: null,
    lastRunAt: null,
    pausesAhead: [],
    lastingSizes: [],
  };
  const withEffects = (base, effects) => renderHtml({ ...base, result: { ...base.result, effects } });

  it('come before its steps, in words and run by run', () => {
    const effects = [{ ...effect, added: [], removed: ['2027-01-10T06:00:00Z'] }];
    const html = withEffects(longPlanReport(), effects);
    expect(html).toMatch(
      /Sunday&#39;s 07:00 run disappears[^]*<del>- Sun 10 Jan 07:00<\/del>[^]*<h3>Changes/,
    );
    expect(html).not.toContain('<img');
  });

  it('have a section of their own for a Terraform plan, which says when there are none', () => {
    expect(withEffects(report({}), [])).toMatch(/href="#effects"[^]*id="effects"[^]*No run appears/);
    expect(renderHtml(report({}))).not.toContain('id="effects"');
  });
});

it('opens in the zone of --zone', async () => {
  const line = 'timeline --live-from live.json --now 2026-12-25T12:00:00Z --zone Asia/Tokyo --format html';
  const { stdout } = await cli(line.split(' '), { cwd: join(ROOT, 'examples/demo') });
  expect(stdout).toMatch(/<select id="zone"><option>Asia\/Tokyo<[^]*<strong>Fri 25 Dec 21:00</);
});

it('says where it stops showing sizes that change too often', () => {
  const { timeline, ...rest } = officeHoursReport();
  const targets = timeline.targets.map((target) => {
    const [intended, live] = [target.sizes.intended.slice(0, 2), target.sizes.live.slice(0, 2)];
    return { ...target, sizes: { intended, live, until: '2027-03-10T23:00:00Z' } };
  });
  const html = renderHtml({ ...rest, timeline: { ...timeline, targets } });
  expect(html).toMatch(
    />not known<[^]*too often to show beyond <time[^>]*>2027-03-10 18:00 America\/New_York/,
  );
  expect(html).not.toContain('Every change');
});
