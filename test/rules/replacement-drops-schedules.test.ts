import { action, group, PAST, planOf, replaced, schedule, service } from './builders.js';
import { testRule } from './tester.js';

const ALONE = { planned: 'none', live: 'unknown' };
const WEB = { name: 'web' };

testRule('replacement-drops-schedules', {
  silent: {
    'when the group is only updated': [schedule(ALONE), ...planOf(group, {}, { maxSize: 40 }, WEB)],
    'when another group is replaced': [schedule(ALONE), ...replaced(group, { name: 'other' })],
    'when the action is replaced too': [...replaced(schedule), ...replaced(group, WEB)],
    'when the action is put again': [...planOf(schedule, {}, { maxSize: 8 }), ...replaced(group, WEB)],
    'when the action has ended': [action({ ...ALONE, both: { endTime: PAST } }), ...replaced(service, WEB)],
  },
  usual: { severity: 'warning', field: null, says: ['replaces or destroys web', 'replace_triggered_by'] },
  firing: {
    'when the group is replaced': { given: [schedule(ALONE), ...replaced(group, WEB)] },
    "when the target's service is replaced": { given: [action(ALONE), ...replaced(service, WEB)] },
    "when another state's plan replaces the group": {
      given: [schedule({ source: 'other.tfstate' }), ...replaced(group, WEB)],
      says: 'Apply a second time',
    },
  },
});
