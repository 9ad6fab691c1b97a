import { action, END, NEXT, PAST, schedule, START } from './builders.js';
import { testRule } from './tester.js';

const PUT = `aws endTime: null -> ${END}`;
const lost = { stored: { endTime: END } };

testRule('lost-end-time', {
  silent: {
    'when it arrives with a changed expression': schedule({
      declared: { endTime: END, schedule: '0 9 * * *' },
    }),
    'when AWS has the end': action({ both: { endTime: END } }),
    'with no live value': action({ ...lost, live: 'unknown' }),
    'when the configuration omits it': action({ ...lost, declared: { endTime: 'omitted' } }),
    'once the end has passed': action({ stored: { endTime: PAST } }),
    'on a one-off group schedule': schedule({ ...lost, both: { schedule: null } }),
    'on an at() that has run': action({ ...lost, both: { schedule: 'at(2026-01-01T00:00:00)' } }),
  },
  usual: { severity: 'error', field: 'endTime', repairs: [`${PUT} (opt-in)`] },
  firing: {
    'on a target action': { given: action(lost), says: 'keep running', repairs: [PUT] },
    'with its start, and the bounds that the pause leaves': {
      given: action({ stored: { startTime: START, endTime: END }, parent: { minSize: 7 } }),
      says: ['minimum 7, maximum 30', 'register-scalable-target'],
      repairs: [`aws startTime: null -> ${START}, endTime: null -> ${END}`],
    },
    'without a start that only the configuration has': {
      given: action({ ...lost, declared: { startTime: START } }),
      says: END,
      repairs: [PUT],
    },
    'without claiming that an at() runs on': {
      given: action({ ...lost, both: { schedule: 'at(2027-01-01T00:00:00)' } }),
      says: 'no later run',
      repairs: [PUT],
    },
    'naming an old provider': {
      given: action({ ...lost, providerVersion: '5.9.0' }),
      says: 'Upgrade to 5.42.0',
      repairs: [PUT],
    },
    'from Pulumi inputs': {
      given: action({ tool: 'pulumi', declared: { endTime: END } }),
      says: END,
      repairs: [PUT],
    },
    'on a declared group end': {
      given: schedule({ ...lost, declared: { endTime: END } }),
      says: END,
      repairs: [PUT],
    },
    'on a group end that may have been deleted': { given: schedule(lost), says: 'State keeps an end' },
    'from the configuration alone': {
      given: action({ declared: { endTime: END } }),
      says: 'not applied yet',
    },
    'from an earlier state': {
      given: action({ earlier: [{ source: 'old.tfstate', values: { endTime: END } }] }),
      says: 'old.tfstate',
    },
    'after a failed update': {
      given: action({ ...lost, initErrors: ['refused'] }),
      says: 'seems to have failed',
    },
    'when the schedules differ': {
      given: action({ ...lost, live: { schedule: 'rate(1 hour)' } }),
      says: 'seems to have failed',
    },
    'when the write would move a pinned start': {
      given: schedule({ ...lost, both: { startTime: PAST }, declared: { startTime: PAST, endTime: END } }),
      says: 'next apply fails',
    },
    'with advice when no run is left before the end': {
      given: schedule({ stored: { endTime: '2026-12-26T00:00:00Z' } }),
      says: `before ${NEXT}`,
      repairs: [],
    },
    'with advice when the live start is after the end': {
      given: schedule({ stored: { endTime: START }, live: { startTime: END } }),
      says: `before ${END}`,
      repairs: [],
    },
  },
});
