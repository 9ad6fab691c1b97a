import { createHash } from 'node:crypto';
import script from '#report-script';
import { isMigration, type Plan } from '../../model/plan.js';
import type { ScanResult } from '../../model/results.js';
import type { Timeline } from '../../timeline/types.js';
import { effectsTitle } from '../effects.js';
import { CHART_STYLES } from './chart/styles.js';
import { effectsSection } from './effects.js';
import { findingsSection, migrationFindingsSection } from './findings.js';
import { jsonScript, markup, Markup } from './markup.js';
import { planSection } from './plan.js';
import { chartLinks, scheduleRows, scheduleSection } from './schedule.js';
import { PAGE_STYLES } from './styles.js';
import { coverageCard, gapsAlert, noticesSection, summaryTiles } from './summary.js';
import { instantsIn, timeTag } from './times.js';
import { pageZones } from './zones.js';

export interface HtmlReport {
  readonly result: ScanResult;
  readonly timeline: Timeline;
  readonly plan?: Plan;
  readonly title: string;
}

/** One self-contained page. Its policy allows no request, and no script or style but its own. */
export function renderHtml({ result, timeline, plan, title: command }: HtmlReport): string {
  const file = plan?.origin?.type === 'migration' && plan.origin.file;
  const title = file ? `${command} ${file}` : command;
  const styles = PAGE_STYLES + CHART_STYLES;
  const policy = `default-src 'none'; style-src ${hashOf(styles)}; script-src ${hashOf(script)}; img-src data:; base-uri 'none'; form-action 'none'`;
  const { zone } = timeline;
  const rows = scheduleRows(timeline);
  const charts = { zone, link: chartLinks(rows, timeline) };
  const findings = isMigration(plan ?? null) ? migrationFindingsSection : findingsSection;
  const sections = [
    { name: 'Plan', content: plan && planSection(plan, result, charts) },
    {
      name: 'Effects',
      content: !plan && result.effects && effectsSection(result.effects, effectsTitle(result), charts),
    },
    { name: 'Schedule', content: scheduleSection(rows, timeline, plan !== undefined) },
    { name: 'Findings', content: findings(result, timeline) },
    // The Plan section already starts with the run's own notices.
    { name: 'Notices', content: noticesSection(plan ? { ...result, notices: [] } : result, zone) },
  ].filter(({ content }) => content);
  const body = markup`${sections.map(({ content }) => content)}`;

  return markup`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <link rel="icon" href="data:,">
      <title>${title}</title>
      <style>${new Markup(styles)}</style>
    </head>
    <body>
      <header class="masthead">
        <div><h1>${title}</h1><p class="quiet">Scheduled scaling as of ${timeTag(result.now, zone)}</p></div>
        <nav aria-label="Sections">${sections.map(({ name }) => markup`<a href="#${name.toLowerCase()}">${name}</a>`)}</nav>
      </header>
      <main>
        ${gapsAlert(result)} ${coverageCard(result)}
        ${summaryTiles(result, timeline, plan)}
        ${body}
      </main>
      ${rows.length > 0 && jsonScript(pageZones(timeline, instantsIn(body)))}
      <script>${new Markup(script)}</script>
    </body>
    </html>
  `.html;
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}
