import { action, BERLIN, declaredBy, PAST, planOf, schedule } from './builders.js';
import { testRule } from './tester.js';

const change = (field, from, to, rest) => ({ run: 'r1', field, from, to, isRepair: false, ...rest });
const written = [change('maxSize', 5, 9)];

testRule('owed-edit', {
  silent: {
    'on an edit that was made': schedule({ written, declared: { maxSize: 9 } }),
    'on a third value, which is a change of its own': schedule({ written, declared: { maxSize: 7 } }),
    'with no run': schedule({ declared: { maxSize: 5 } }),
    'once the stored value has changed again': schedule({
      written,
      both: { maxSize: 7 },
      declared: { maxSize: 5 },
    }),
    'once AWS has the old value again': schedule({ written, live: { maxSize: 5 }, declared: { maxSize: 5 } }),
    'on an ignored field': schedule({ written, declared: { maxSize: 5 }, ignored: ['maxSize'] }),
    'on a value that is not known': schedule({ written }),
    "on a group schedule's pause, which no source holds": schedule({
      written: [change('startTime', null, '2026-12-26T08:00:00Z')],
      declared: { startTime: 'omitted' },
    }),
    'on a pause that is over': action({
      both: { startTime: PAST },
      written: [change('startTime', null, PAST)],
      declared: { startTime: 'omitted' },
    }),
    'on a zone that a repair put back, and that the source is now dropping': action({
      both: { timeZone: BERLIN },
      written: [change('timeZone', null, BERLIN, { isRepair: true })],
      declared: { timeZone: 'omitted' },
    }),
    'on a plan that changes something else': planOf(schedule, {}, { minSize: 2 }, { written }),
  },
  usual: { severity: 'warning', field: 'maxSize' },
  firing: {
    'with one edit for all the values': {
      given: () =>
        declaredBy(
          'recurrence = "0 7 * * *"',
          schedule({
            both: { timeZone: BERLIN },
            written: [change('schedule', '0 7 * * *', '0 8 * * *'), change('timeZone', null, BERLIN)],
          }),
        ),
      field: 'schedule',
      says: 'The run r1 changed the schedule and time zone',
      repairs: ['configuration schedule: 0 7 * * * -> 0 8 * * *, timeZone: null -> Europe/Berlin'],
    },
    'on the value from before two runs': {
      given: schedule({
        written: [change('maxSize', 7, 9, { run: 'r2' }), change('maxSize', 5, 7)],
        declared: { maxSize: 5 },
      }),
      says: ['The run r2', 'set max_size to 9'],
    },
    'on a stack': {
      given: schedule({ written, tool: 'pulumi', declared: { maxSize: 5 } }),
      says: 'set maxSize to 9, then update the stack',
    },
    'on a plan that sends the old value': {
      given: planOf(schedule, {}, { maxSize: 5 }, { written }),
      says: 'This apply undoes',
    },
  },
});
