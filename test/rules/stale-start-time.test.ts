import { action, END, PAST, schedule, scheduler } from './builders.js';
import { testRule } from './tester.js';

const CLEAR = `state startTime: ${PAST} -> null`;
const PUT = `aws startTime: ${PAST} -> null`;
const stuck = { both: { startTime: PAST } };

const leftBehind = (both = {}, rest = {}) =>
  scheduler({
    both: { startTime: PAST, ...both },
    declared: { startTime: 'omitted' },
    ignored: ['startTime'],
    ...rest,
  });

testRule('stale-start-time', {
  silent: {
    'on a Scheduler start that the next apply drops': leftBehind({}, { ignored: [] }),
    'on a Scheduler start that is ahead': leftBehind({ startTime: END }),
    'on a Scheduler one-off, which ignores its start': leftBehind({ schedule: 'at(2030-01-01T08:00:00)' }),
    'on a start that is ahead': schedule(),
    'on a cleared start': schedule({ stored: { startTime: null } }),
    'on a target action': action({ both: { startTime: PAST } }),
    'on a one-off': schedule({ both: { schedule: null, startTime: PAST } }),
    'on a declared start': schedule({ stored: { startTime: PAST }, declared: { startTime: PAST } }),
    'on a start that every apply takes from the clock': schedule({ ...stuck, fromClock: ['startTime'] }),
    'on a schedule that is gone': schedule({ stored: { startTime: PAST }, live: 'missing' }),
    'on one that has ended, by the clock': schedule({
      stored: { startTime: PAST, endTime: PAST },
      live: 'unknown',
      declared: { endTime: END },
    }),
    'on a live start just five minutes past': schedule({ live: { startTime: '2026-12-25T11:55:00Z' } }),
    'on what a plan leaves alone': schedule({ stored: { startTime: PAST }, planned: 'none' }),
  },
  usual: { severity: 'error', field: 'startTime', repairs: [CLEAR] },
  firing: {
    'on a Scheduler start that a pause left behind': {
      given: leftBehind(),
      severity: 'warning',
      says: 'each update sends it back',
      repairs: [CLEAR, `aws startTime: ${PAST} -> null`],
    },
    'with no repair of a start that anchors a rate': {
      given: leftBehind({ schedule: 'rate(2 hours)' }),
      severity: 'warning',
      says: 'anchors rate()',
      repairs: [],
    },
    'as info once AWS has moved on': {
      given: schedule({ stored: { startTime: PAST }, declared: { startTime: 'omitted' } }),
      severity: 'info',
      says: 'only a change applied with -refresh=false',
    },
    'with no promise while the declared start is unknown': {
      given: schedule({ stored: { startTime: PAST } }),
      severity: 'info',
      says: 'So will any change if the configuration pins this start',
    },
    'as a warning with no live value': {
      given: schedule({ stored: { startTime: PAST }, live: 'unknown' }),
      severity: 'warning',
      says: 'without a refresh',
    },
    'as an error under Pulumi': {
      given: schedule({ stored: { startTime: PAST }, tool: 'pulumi' }),
      says: 'The next update',
    },
    'in a plan': {
      given: schedule({ stored: { startTime: PAST }, live: 'unknown', planned: 'update' }),
      says: ['This apply sends it', 'plan again'],
    },
    'without calling a recording of unknown age stuck': {
      given: schedule({ ...stuck, readAt: null }),
      severity: 'info',
      says: 'has passed',
    },
    'when stuck, with the configuration unknown': {
      given: schedule(stuck),
      says: 'even after a refresh',
      repairs: [CLEAR, `${PUT} (opt-in)`],
    },
    'when stuck and omitted': {
      given: schedule({ ...stuck, declared: { startTime: 'omitted' } }),
      says: 'stuck',
      repairs: [CLEAR, PUT],
    },
    'when stuck and ignored': {
      given: schedule({ ...stuck, declared: { startTime: PAST }, ignored: ['startTime'] }),
      says: 'stuck',
      repairs: [CLEAR, PUT],
    },
    'when a start from the clock is ignored': {
      given: schedule({ ...stuck, fromClock: ['startTime'], ignored: ['startTime'] }),
      says: 'stuck',
      repairs: [CLEAR, PUT],
    },
    'when only the live start is stuck': {
      given: schedule({ ...stuck, stored: { startTime: null }, tool: 'pulumi' }),
      says: 'After a refresh',
      repairs: [PUT],
    },
  },
});
