import { action, BERLIN, declaredBy, PAST, schedule, START } from './builders.js';
import { testRule } from './tester.js';

const PUT = `aws timeZone: null -> ${BERLIN}`;
const lost = { stored: { timeZone: BERLIN } };

testRule('lost-timezone', {
  silent: {
    'when it arrives with a changed expression': schedule({
      declared: { timeZone: BERLIN, schedule: '0 9 * * *' },
    }),
    'when it arrives with a changed size': action({ declared: { timeZone: BERLIN, maxSize: 12 } }),
    'when it arrives with an expression that is not known': () =>
      declaredBy(`recurrence = var.cron\ntime_zone = "${BERLIN}"`, schedule()),
    'when an earlier state had it with another expression': schedule({
      earlier: [{ source: 'old', values: { schedule: '0 9 * * *', timeZone: BERLIN } }],
    }),
    'when AWS has the zone': schedule({ both: { timeZone: BERLIN } }),
    'on another spelling of UTC': schedule({ stored: { timeZone: 'Etc/UTC' } }),
    'when AWS has another zone': schedule({ ...lost, live: { timeZone: 'Asia/Tokyo' } }),
    'when the configuration omits it': schedule({ ...lost, declared: { timeZone: 'omitted' } }),
    'on a rate': action({ ...lost, both: { schedule: 'rate(1 hour)' } }),
    'on a one-off group schedule': schedule({ ...lost, both: { schedule: null } }),
    'on an action that has ended': action({ ...lost, both: { endTime: PAST } }),
    'on a zone that AWS would refuse': schedule({ stored: { timeZone: 'Mars/Olympus' } }),
  },
  usual: { severity: 'error', field: 'timeZone', repairs: [PUT] },
  firing: {
    'when it is all that the configuration adds': {
      given: schedule({ declared: { timeZone: BERLIN, schedule: '0  8 * * *', minSize: 1 } }),
      says: 'not applied yet',
      repairs: [`${PUT} (opt-in)`],
    },
    'with the applied zone, while other values wait for an apply': {
      given: schedule({ ...lost, declared: { timeZone: 'Asia/Tokyo', schedule: '0 9 * * *' } }),
      says: BERLIN,
    },
    'with no repair when AWS never took its expression': {
      given: schedule({ stored: { timeZone: BERLIN, schedule: '0 9 * * *' } }),
      says: 'together with its expression',
      repairs: [],
    },
    'east of UTC': { given: schedule(lost), says: '1 hour late' },
    'by the offset at its next run, not the one today': {
      given: action({ ...lost, both: { schedule: 'at(2027-07-10T08:00:00)' } }),
      says: '2 hours late',
    },
    'west of UTC, where AWS says UTC': {
      given: action({ stored: { timeZone: 'America/St_Johns' }, live: { timeZone: 'UTC' } }),
      says: '3 hours 30 minutes early',
      repairs: ['aws timeZone: UTC -> America/St_Johns'],
    },
    'when the change would skip a run': {
      given: schedule(lost),
      now: '2026-12-26T07:30:00Z',
      says: ['skip a run', 'safe from 2026-12-26T08:15:00Z'],
      repairs: [`${PUT} (opt-in)`],
    },
    'with no run to skip before a lost start': {
      given: action({ stored: { timeZone: BERLIN, startTime: START } }),
      now: '2026-12-26T07:30:00Z',
      says: BERLIN,
    },
    'when the configuration agrees with AWS': {
      given: schedule({ ...lost, declared: { timeZone: 'UTC' } }),
      says: 'out of date',
      repairs: [`${PUT} (opt-in)`],
    },
  },
});
