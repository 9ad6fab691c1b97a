import { defineRule } from './rule.js';
import { mayRunAgain, mayRunBefore } from './shared/lifetime.js';
import { lossOf, restore } from './shared/restore.js';

export default defineRule({
  id: 'lost-start-time',
  title: 'AWS has lost a start time',
  severity: 'error',
  kinds: ['target-action'],
  blamesProvider: true,
  needs: 'live',
  judge(action, { now }) {
    const loss = lossOf(action, 'startTime');
    if (!loss || loss.intent.value <= now || !mayRunAgain(action.kind, loss.live, now)) return null;
    return {
      field: 'startTime',
      message: `AWS has no start for this action, though it should wait until ${loss.intent.value}.`,
      consequence: mayRunBefore(action.kind, loss.live, now, loss.intent.value)
        ? 'It runs early, and neither a plan nor a refresh will show it.'
        : 'Its expression names no earlier run, but nothing would stop one, and no plan will show the loss.',
      repairs: [restore(action, loss, now, 'Put the start back in AWS.')],
    };
  },
});
