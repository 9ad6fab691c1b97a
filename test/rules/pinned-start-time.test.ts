import { declaredBy, END, PAST, schedule, scheduler, START } from './builders.js';
import { testRule } from './tester.js';

const pinned = { declared: { startTime: PAST } };

testRule('pinned-start-time', {
  silent: {
    'on a start that is ahead': schedule({ declared: { startTime: START } }),
    'with the configuration unknown': schedule({ both: { startTime: PAST } }),
    'under ignore_changes': schedule({ ...pinned, ignored: ['startTime'] }),
    'on a one-off': schedule({ ...pinned, both: { schedule: null } }),
    'on a schedule that is gone': schedule({ ...pinned, live: 'missing' }),
    'on a one-time Scheduler schedule': scheduler({
      both: { schedule: 'at(2027-01-01T00:00:00)', startTime: PAST },
    }),
    'on a Scheduler date that every apply takes from the clock': scheduler({
      both: { startTime: PAST },
      fromClock: ['startTime'],
    }),
    'within the grace that Scheduler gives': scheduler({ both: { startTime: '2026-12-25T11:55:00Z' } }),
  },
  usual: { severity: 'error', field: 'startTime' },
  firing: {
    'with no advice to move the start of a Scheduler schedule past its end': {
      given: scheduler({
        declared: { schedule: 'rate(15 minutes)', startTime: PAST, endTime: '2026-12-10T09:30:00Z' },
      }),
      says: 'Its end has passed too',
    },
    'about creation only under ignore_changes': {
      given: schedule({
        stored: null,
        declared: { startTime: PAST, schedule: '0 8 * * *' },
        ignored: ['startTime'],
      }),
      says: 'creation only',
      repairs: [],
    },
    'with an edit of a literal': {
      given: () => declaredBy(`recurrence = "0 8 * * *"\nstart_time = "${PAST}"`, schedule()),
      says: 'Remove start_time',
      repairs: [`configuration startTime: ${PAST} -> null`],
    },
    'on a new schedule, where ignore_changes does nothing': {
      given: schedule({
        stored: null,
        declared: { schedule: '0 8 * * *', startTime: PAST },
        ignored: ['startTime'],
      }),
      says: 'Remove start_time',
    },
    'on an ended schedule that is about to be created with a new end': {
      given: schedule({
        stored: { endTime: PAST },
        live: 'unknown',
        declared: { startTime: PAST, endTime: END },
      }),
      says: 'creates or changes',
    },
    'with no edit where a new schedule may be a one-off': {
      given: () => declaredBy(`recurrence = var.cron\nstart_time = "${PAST}"`, schedule({ stored: null })),
      says: 'if the schedule recurs',
    },
    'as info under Pulumi': {
      given: schedule({ ...pinned, tool: 'pulumi' }),
      severity: 'info',
      says: ['afresh', 'Remove startTime'],
    },
    'as an error once Pulumi was refused': {
      given: schedule({ ...pinned, tool: 'pulumi', initErrors: ['Given start time is in the past'] }),
      says: 'Every update',
    },
    'on a Scheduler rate': {
      given: scheduler({ both: { schedule: 'rate(1 hour)', startTime: PAST } }),
      says: 'Move start_date forward',
    },
    'on an ignored Scheduler date, which is still sent': {
      given: scheduler({ both: { startTime: PAST }, ignored: ['startTime'] }),
      says: ['Remove start_date', 'ignore_changes'],
    },
  },
});
