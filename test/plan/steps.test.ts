import { describe, expect, test } from 'vitest';
import { action, BERLIN, END, NEXT, PAST, PLACE, schedule, service, START } from '../rules/builders.js';
import { planFor } from './planner.js';

const WINDOW = { startTime: START, endTime: END };

test('healthy resources need no plan', () => {
  expect(planFor([schedule(), action({ name: 'b' })])).toMatchObject({ entries: [], heldBack: [] });
});

describe('writes to AWS', () => {
  test('every repair of one action is one Put, pinned to the live values', () => {
    const lost = action({ stored: { ...WINDOW, timeZone: BERLIN } });
    const { steps, does } = planFor(lost);
    expect(does).toEqual([`put-action a startTime=${START} endTime=${END} timeZone=${BERLIN}`]);
    expect(steps[0].rules).toEqual(['lost-end-time', 'lost-start-time', 'lost-timezone']);
    expect(steps[0].before).toEqual(lost.live.values);
    expect(steps[0].ref).toEqual({ kind: 'target-action', identity: lost.identity, scope: PLACE });
    expect(steps[0].guards.map(({ type }) => type).sort()).toEqual([
      'keeps-runs',
      'no-new-error',
      'time-ahead',
      'time-ahead',
    ]);
  });

  test('a restored value is also stored', () => {
    expect(planFor(action({ tool: 'pulumi', declared: { endTime: END } })).does).toEqual([
      `put-action a endTime=${END}`,
      `patch-state a endTime=${END}`,
    ]);
    expect(
      planFor(service({ declared: { minimumPercent: 0 } }), { allow: ['ecs-lost-zero-percent'] }).does,
    ).toEqual(['update-service a minimumPercent=0', 'patch-state a minimumPercent=0']);
  });

  test('a restored zone waits for a safe moment, and clears the start that it makes wrong', () => {
    const lost = schedule({ stored: { timeZone: BERLIN } });
    const { steps, does } = planFor(lost);
    expect(does).toEqual([`put-action a timeZone=${BERLIN}`, 'patch-state a startTime=null']);
    expect(steps[0].guards).toContainEqual({ type: 'keeps-runs' });
    expect(planFor(lost, { allow: ['lost-timezone'] }).steps[0].guards).not.toContainEqual({
      type: 'keeps-runs',
    });
  });

  test('moving a stuck start is marked as beyond rollback', () => {
    const { steps } = planFor(schedule({ both: { startTime: PAST }, tool: 'pulumi' }));
    expect(steps[0].irreversible).toContain('no start in the past');
  });

  test('a shared action is written once, with the repairs of all who share it', () => {
    const stored = { timeZone: BERLIN, endTime: END };
    const declares = schedule({ stored, declared: { endTime: END }, source: 'other.tfstate' });
    const puts = planFor([schedule({ stored }), declares]).does.filter((step) => step.startsWith('put'));
    expect(puts).toEqual([`put-action a timeZone=${BERLIN} endTime=${END}`]);
  });
});

test('a copied value is pinned to AWS, unless it comes from a recording', () => {
  const nulled = action({ live: { endTime: END } });
  expect(planFor(nulled).steps[0].copiedFrom.identity).toEqual(nulled.identity);
  expect(planFor(nulled, { liveMode: 'recording' }).steps[0].copiedFrom).toBeUndefined();
});

describe('--via state', () => {
  const via = 'state';

  test('clears the window, writes nothing to AWS, and says so', () => {
    const { steps, does } = planFor(action({ stored: WINDOW }), { via });
    expect(does).toEqual(['patch-state a startTime=null endTime=null']);
    expect(steps[0].notes.join()).toContain('AWS stays wrong');
  });

  test('clears the half that AWS still has too, and does not copy it back', () => {
    const live = { startTime: START };
    expect(planFor(action({ stored: WINDOW, live }), { via }).does).toEqual([
      'patch-state a startTime=null endTime=null',
    ]);
    expect(planFor(action({ stored: { endTime: END }, live }), { via }).does).toEqual([
      'patch-state a endTime=null',
    ]);
  });

  test('stores the zone that AWS has', () => {
    const lost = action({ stored: { timeZone: BERLIN }, live: { timeZone: 'UTC' } });
    expect(planFor(lost, { via }).does).toEqual(['patch-state a timeZone=UTC']);
  });
});

describe('--start-time next', () => {
  const next = (stored, declared = {}) =>
    planFor(schedule({ stored: { startTime: PAST, ...stored }, declared, live: 'unknown' }), {
      startTime: 'next',
    }).does;

  test('stores the next run of the cron that the next apply sends', () => {
    expect(next({})).toEqual([`patch-state a startTime=${NEXT}`]);
    expect(next({}, { schedule: '0 20 * * *' })).toEqual(['patch-state a startTime=2026-12-25T20:00:00Z']);
  });

  test('uses a zone that is deleted from the configuration, since it is still sent', () => {
    expect(next({ timeZone: BERLIN }, { timeZone: 'omitted' })).toEqual([
      'patch-state a startTime=2026-12-26T07:00:00Z',
    ]);
  });

  test('clears the start when no run is left before the end', () => {
    expect(next({ endTime: NEXT })).toEqual(['patch-state a startTime=null']);
  });
});
