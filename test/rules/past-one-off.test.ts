import { action, planOf, scheduler } from './builders.js';
import { testRule } from './tester.js';

const OLD = 'at(2022-02-03T12:30:00)';
/** Two hours ago in UTC. */
const TODAY = 'at(2026-12-25T10:00:00)';
const fresh = (declared) => action({ stored: null, declared: { timeZone: 'omitted', ...declared } });

testRule('past-one-off', {
  silent: {
    'on a Scheduler one-off that has run, and stays': scheduler({ both: { schedule: OLD } }),
    'on one that deletes itself later': scheduler({
      both: { schedule: 'at(2030-01-01T08:00:00)', deletesItself: true },
    }),
    'on a time that is ahead': fresh({ schedule: 'at(2027-02-03T12:30:00)' }),
    'on a time that is still ahead in its zone': fresh({ schedule: TODAY, timeZone: 'America/New_York' }),
    'on a time that may be ahead in a computed zone': action({ stored: null, declared: { schedule: TODAY } }),
    'on one that has simply run': action({ both: { schedule: OLD } }),
    'on a plan that changes only the sizes of one that has run': planOf(
      action,
      { schedule: OLD },
      { maxSize: 20 },
    ),
  },
  usual: { severity: 'warning', field: 'schedule', says: 'has passed' },
  firing: {
    'on a Scheduler one-off that has deleted itself': {
      given: scheduler({ both: { schedule: OLD, deletesItself: true }, live: 'missing' }),
      says: 'creates it again',
    },
    'on a new Scheduler one-off': {
      given: scheduler({ stored: null, declared: { schedule: OLD, timeZone: 'omitted' } }),
    },
    'before it is created': { given: fresh({ schedule: TODAY }) },
    'on a time that has passed in every zone': {
      given: action({ stored: null, declared: { schedule: OLD } }),
    },
    'when AWS no longer has it': { given: action({ both: { schedule: OLD }, live: 'missing' }) },
    'on a plan that moves it into the past': {
      given: planOf(action, {}, { schedule: OLD }),
      says: 'This apply',
    },
  },
});
