import { isIgnored, sendsStoredStart } from '../kinds/effective.js';
import type { Severity } from '../model/finding.js';
import { MINUTE, toMillis } from '../model/instant.js';
import { liveValues, type Subject } from '../model/subject.js';
import type { Instant } from '../model/values.js';
import { isRate } from '../schedule/expression.js';
import { defineRule, type Verdict } from './rule.js';
import { expiryOf, isGone } from './shared/lifetime.js';
import {
  clearStoredStart,
  dropLiveStart,
  isRefusedByScheduler,
  isStartLeftBehind,
  recurs,
  SCHEDULER_REFUSAL,
} from './shared/start.js';
import { toolWords } from './shared/words.js';

/** A run can be two minutes late, so a live start just past is about to advance. */
const STUCK_AFTER = 5 * MINUTE;
const REFUSAL = '"Given start time is in the past"';

function stuckStart({ live, readAt }: Subject<'group-schedule'>): Instant | null {
  const start = liveValues(live)?.startTime;
  return start && readAt && toMillis(readAt) - toMillis(start) > STUCK_AFTER ? start : null;
}

function outlook(
  schedule: Subject<'group-schedule'>,
  hasPassed: boolean,
  isStuck: boolean,
  isComputed: boolean,
): [Severity, string] {
  if (schedule.planned)
    return ['error', `This ${toolWords(schedule).apply} sends it, and will fail with ${REFUSAL}.`];
  if (!hasPassed) return ['error', `After a refresh, any change to this schedule will fail with ${REFUSAL}.`];
  if (schedule.tool === 'pulumi' && !schedule.project?.refreshes)
    return ['error', `The next update of this schedule will fail with ${REFUSAL}.`];
  if (isStuck)
    return ['error', `The next change to this schedule will fail with ${REFUSAL}, even after a refresh.`];
  if (schedule.live.status === 'found' && !isComputed)
    return [
      'info',
      `A change applied with -refresh=false will fail with ${REFUSAL}. So will any change if the configuration pins this start, which is not known.`,
    ];
  if (schedule.live.status === 'found')
    return [
      'info',
      `A refresh replaces it, so only a change applied with ${schedule.tool === 'pulumi' ? '--' : '-'}refresh=false will fail with ${REFUSAL}.`,
    ];
  return [
    'warning',
    `A change will fail with ${REFUSAL} if it is applied without a refresh, or if the start in AWS is stuck too${isComputed ? '' : ', or if the configuration pins it'}.`,
  ];
}

/** Scheduler never moves a start on, so no refresh helps. */
function judgeScheduler(schedule: Subject<'scheduler-schedule'>, now: Instant): Verdict | null {
  const values = schedule.live.status === 'unknown' ? schedule.stored : liveValues(schedule.live);
  const start = values?.startTime;
  if (!values?.schedule || !isStartLeftBehind(schedule) || !isRefusedByScheduler(start, values.schedule, now))
    return null;
  const verdict = {
    severity: schedule.planned ? 'error' : 'warning',
    field: 'startTime',
    message: `The start ${start} has passed, and each update sends it back, since its changes are ignored.`,
    consequence: `${schedule.planned ? `This ${toolWords(schedule).apply}` : 'The next change to this schedule'} may fail with "${SCHEDULER_REFUSAL}".`,
  } as const;
  if (isRate(schedule.kind, values))
    return {
      ...verdict,
      advice:
        'The start anchors rate(). Change the schedule with "schedfix migrate", which moves the start on by whole intervals.',
    };
  const changes = [{ field: 'startTime', from: start, to: null }] as const;
  return {
    ...verdict,
    repairs: [
      { target: 'state', summary: 'Clear the stored start.', changes },
      ...(schedule.live.status === 'found'
        ? [{ target: 'aws', summary: 'Clear the start in AWS. No run changes.', changes } as const]
        : []),
    ],
  };
}

export default defineRule({
  id: 'stale-start-time',
  title: 'A passed start time will be sent back to AWS',
  severity: 'error',
  kinds: ['group-schedule', 'scheduler-schedule'],
  blamesProvider: true,
  allowsSecrets: true,
  preApply: true,
  judge(schedule, { now }) {
    if (schedule.kind === 'scheduler-schedule') return judgeScheduler(schedule, now);
    const { stored, declared, tool } = schedule;
    if (!stored || !recurs(schedule) || !sendsStoredStart(schedule) || isGone(schedule, now)) return null;
    // A schedule that has ended is created afresh, without the stored start.
    if (schedule.live.status === 'unknown' && stored.schedule && expiryOf(stored, now)) return null;
    const passed = stored.startTime !== null && stored.startTime <= now ? stored.startTime : null;
    const stuck = stuckStart(schedule);
    if (!passed && !stuck) return null;

    const isComputed =
      tool === 'pulumi' || declared.startTime === 'omitted' || isIgnored(schedule, 'startTime');
    const optIn = isComputed
      ? undefined
      : 'If the configuration pins this start, moving it in AWS turns a clean plan into a failing one.';
    const [severity, consequence] = outlook(schedule, passed !== null, stuck !== null, isComputed);
    return {
      severity,
      field: 'startTime',
      message: passed
        ? `The stored start has passed${stuck ? ', and the start in AWS is stuck in the past too' : ''}.`
        : 'The start in AWS is stuck in the past, and a refresh will copy it into state.',
      consequence,
      ...(schedule.planned && {
        advice:
          tool === 'pulumi'
            ? 'Run "schedfix before-up", then update without a refresh.'
            : 'Repair the state, then plan again.',
      }),
      repairs: [
        ...(passed ? [clearStoredStart(passed)] : []),
        ...(stuck ? [dropLiveStart(stuck, optIn)] : []),
      ],
    };
  },
});
