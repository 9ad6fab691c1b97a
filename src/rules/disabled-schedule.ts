import { isIgnored } from '../kinds/effective.js';
import { actionSpec } from '../kinds/index.js';
import { declaredValue } from '../model/resource.js';
import { liveValues } from '../model/subject.js';
import { defineRule } from './rule.js';
import { mayRunAgain } from './shared/lifetime.js';
import { toolWords } from './shared/words.js';

export default defineRule({
  id: 'disabled-schedule',
  title: 'A schedule is off in AWS, and its source does not say so',
  severity: 'warning',
  kinds: ['scheduler-schedule', 'event-rule'],
  allowsSecrets: true,
  judge(action, { now }) {
    const { kind, stored, declared, live } = action;
    const values = live.status === 'unknown' ? stored : liveValues(live);
    if (!values?.disabled || action.isRemoved || !mayRunAgain(kind, values, now)) return null;
    // Where the configuration is unknown, `disabled` in state is taken as deliberate.
    const isMeant = declared.disabled === undefined ? stored?.disabled : declaredValue(declared, 'disabled');
    if (isMeant || isIgnored(action, 'disabled')) return null;
    const { apply, configuration } = toolWords(action);
    const isUnseen = actionSpec(kind).staysDisabled && typeof declared.disabled !== 'object';
    return {
      field: null,
      message: `This ${kind === 'event-rule' ? 'rule' : 'schedule'} is disabled${live.status === 'found' ? ' in AWS' : ', as its state last saw it'}, and the ${configuration} does not say so.`,
      consequence: `It does not run${isUnseen ? ', and no plan shows that unless its state is declared' : `, until an ${apply} with a refresh switches it on again`}.`,
      advice: `If it is meant to be off, set its state to "DISABLED" in the ${configuration}. If not, ${isUnseen ? 'set that to "ENABLED", and ' : ''}${apply}.`,
    };
  },
});
