import type { Finding } from '../../src/model/finding.js';
import type { Plan } from '../../src/model/plan.js';
import type { StateReport } from '../../src/model/results.js';
import type { Subject } from '../../src/model/subject.js';
import type { HtmlReport } from '../../src/report/html/index.js';
import { finding, groupSchedule, NOW, targetAction, timelineOf } from './builders.js';

export const HOSTILE = `a["</script></title><img src=x onerror=alert(1)>'|&amp;\u001b[31m\u202e"]`;
/** `HOSTILE` as a reader should see it. */
export const HOSTILE_SHOWN = `a["</script></title><img src=x onerror=alert(1)>'|&amp;\\u001b[31m\\u202e"]`;

interface Parts {
  readonly subjects?: readonly Subject[];
  readonly findings?: readonly Finding[];
  readonly states?: readonly StateReport[];
  readonly plan?: Plan;
}

export function report({
  subjects = [],
  findings = [],
  states = [{ source: 'prod.tfstate', status: 'ok' }],
  plan,
}: Parts): HtmlReport {
  return {
    title: 'schedfix scan',
    result: {
      schemaVersion: 1,
      now: NOW,
      states,
      findings,
      suppressed: { ignored: 0, baselined: 0 },
      coverage: { actions: 0, unknown: [], unread: [] },
      notices: [],
    },
    timeline: timelineOf(subjects),
    plan,
  };
}

/** A report that has every section, with `text` wherever a state's own text can appear. */
export function fullReport(text: string): HtmlReport {
  const endTime = '2027-01-06T00:00:00Z';
  const changes = [{ field: 'timeZone', from: null, to: text }] as const;
  const step = {
    type: 'patch-state',
    kind: 'group-schedule',
    address: text,
    rules: ['nulled-in-state'],
    notes: [text],
    before: {},
    changes,
  } as const;
  const base = report({
    subjects: [
      targetAction({ name: text, parentName: text, stored: { endTime }, live: { endTime: null } }),
      groupSchedule({ name: text, stored: { schedule: text, timeZone: text } }),
    ],
    findings: [
      finding({
        address: text,
        source: text,
        account: text,
        stored: text,
        message: text,
        consequence: text,
        advice: text,
        command: text,
        repairs: [{ target: 'aws', summary: text, optIn: text, changes }],
      }),
    ],
    states: [
      { source: text, status: 'error', error: { code: 'truncated-state', message: text } },
      {
        source: 'prod.tfstate',
        status: 'incomplete',
        problems: [{ code: 'access-denied', message: 'Denied.', address: text }],
        notices: [{ message: text }],
      },
    ],
    plan: {
      format: 'schedfix-plan',
      version: 1,
      createdAt: NOW,
      entries: [
        {
          type: 'state',
          source: text,
          tool: 'terraform',
          location: { type: 'stdin' },
          hash: '00',
          steps: [step],
        },
      ],
      heldBack: [
        {
          rule: 'overdue-action',
          source: text,
          address: text,
          summary: text,
          target: 'aws',
          changes: [{ field: 'schedule', from: null, to: text }],
          notes: [`Capacity stays at ${text}`],
          reason: text,
          flag: '--allow overdue-action',
        },
      ],
    },
  });
  return { ...base, title: text };
}

/** Findings spread over 2 rules, 3 severities, 5 accounts and 50 states, each with an action of its own. */
export function fleetReport(size: number): HtmlReport {
  const indexes = Array.from({ length: size }, (_, index) => index);
  return report({
    subjects: indexes.map((index) =>
      targetAction({
        name: `job${index}`,
        parentName: `service/shop/s${index % 1000}`,
        stored: { schedule: `cron(${index % 60} ${index % 23} * * ? *)`, endTime: '2027-01-06T00:00:00Z' },
        live: { endTime: null },
      }),
    ),
    findings: indexes.map((index) =>
      finding({
        address: `action.job${index}`,
        rule: index % 2 ? 'lost-timezone' : 'lost-end-time',
        severity: (['error', 'warning', 'info'] as const)[index % 3],
        account: `11111111111${index % 5}`,
        source: `team${index % 50}.tfstate`,
      }),
    ),
  });
}
