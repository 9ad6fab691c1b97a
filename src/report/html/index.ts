import { createHash } from 'node:crypto';
import script from '#report-script';
import { isMigration, type Plan } from '../../model/plan.js';
import type { ScanResult } from '../../model/results.js';
import type { Timeline } from '../../timeline/types.js';
import { effectsTitle } from '../effects.js';
import { zonedText } from '../timeline/clock.js';
import { CHART_STYLES } from './chart/styles.js';
import { effectsSection } from './effects.js';
import { findingsSection } from './findings.js';
import { markup, Markup } from './markup.js';
import { planSection } from './plan.js';
import { scheduleSection } from './schedule.js';
import { PAGE_STYLES } from './styles.js';
import { coverageCard, gapsAlert, noticesSection, summaryTiles } from './summary.js';

export interface HtmlReport {
  readonly result: ScanResult;
  readonly timeline: Timeline;
  readonly plan?: Plan;
  readonly title: string;
}

/** One self-contained page. Its policy allows no request, and no script or style but its own. */
export function renderHtml({ result, timeline, plan, title }: HtmlReport): string {
  const styles = PAGE_STYLES + CHART_STYLES;
  const policy = `default-src 'none'; style-src ${hashOf(styles)}; script-src ${hashOf(script)}; img-src data:; base-uri 'none'; form-action 'none'`;
  const sections = [
    { name: 'Plan', content: plan && planSection(plan, result) },
    {
      name: 'Effects',
      content: !plan && result.effects && effectsSection(result.effects, effectsTitle(result)),
    },
    {
      name: 'Schedule',
      content: scheduleSection(timeline, plan !== undefined),
    },
    { name: 'Findings', content: !isMigration(plan ?? null) && findingsSection(result, timeline) },
    { name: 'Notices', content: noticesSection(result) },
  ].filter(({ content }) => content);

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
        <div><h1>${title}</h1><p class="quiet">Scheduled scaling as of ${zonedText(result.now, timeline.zone)}</p></div>
        <nav aria-label="Sections">${sections.map(({ name }) => markup`<a href="#${name.toLowerCase()}">${name}</a>`)}</nav>
      </header>
      <main>
        ${gapsAlert(result)} ${coverageCard(result)}
        ${summaryTiles(result, timeline, plan)}
        ${sections.map(({ content }) => content)}
      </main>
      <script>${new Markup(script)}</script>
    </body>
    </html>
  `.html;
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}
