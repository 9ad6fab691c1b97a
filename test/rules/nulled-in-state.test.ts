import { action, BERLIN, END, schedule, START } from './builders.js';
import { testRule } from './tester.js';

testRule('nulled-in-state', {
  silent: {
    'when both have the value': action({ both: { endTime: END } }),
    'on a cleared group start': schedule({ stored: { startTime: null } }),
    'on UTC': action({ live: { timeZone: 'UTC' } }),
    'when AWS lacks it too': action({ declared: { endTime: END } }),
    'on an action that is gone': action({ declared: { endTime: END }, live: 'missing' }),
    'on one that is not in state': action({ stored: null, declared: { endTime: END } }),
  },
  usual: { severity: 'warning', field: 'endTime' },
  firing: {
    'on an end': {
      given: schedule({ live: { endTime: END } }),
      says: END,
      repairs: [`state endTime: null -> ${END}`],
    },
    'on a zone': {
      given: action({ stored: { timeZone: 'UTC' }, live: { timeZone: BERLIN } }),
      field: 'timeZone',
      says: BERLIN,
      repairs: [`state timeZone: UTC -> ${BERLIN}`],
    },
    'on a target start': {
      given: action({ live: { startTime: START } }),
      field: 'startTime',
      says: START,
      repairs: [`state startTime: null -> ${START}`],
    },
    'with no guess when there is no live value': {
      given: action({ declared: { endTime: END }, live: 'unknown' }),
      says: 'Scan again',
    },
  },
});
