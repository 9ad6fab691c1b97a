import { action, PAST, rule, schedule, scheduler } from './builders.js';
import { testRule } from './tester.js';

const on = (expression, others = {}) => action({ both: { schedule: expression, ...others } });

testRule('weekday-numbering', {
  silent: {
    'on names in a Scheduler schedule': scheduler({ both: { schedule: 'cron(0 8 ? * MON-FRI *)' } }),
    'on 2-6 in a rule': rule({ both: { schedule: 'cron(0 8 ? * 2-6 *)' } }),
    'on Monday to Friday in numbers': on('cron(0 8 ? * 2-6 *)'),
    'on Sunday to Thursday in names': on('cron(0 8 ? * SUN-THU *)'),
    'on the first five days of the month': on('cron(0 8 1-5 * ? *)'),
    'on January to May': on('cron(0 8 ? 1-5 MON)'),
    'on a group schedule, where 1 is Monday': schedule({ both: { schedule: '0 8 * * 1-5' } }),
    'after its end': on('cron(0 8 ? * 1-5 *)', { endTime: PAST }),
  },
  usual: { severity: 'info', field: 'schedule', says: ['Sunday to Thursday', 'MON-FRI'] },
  firing: {
    'on a Scheduler schedule': { given: scheduler({ both: { schedule: 'cron(0 8 ? * 1-5 *)' } }) },
    'on a rule': { given: rule({ both: { schedule: 'cron(0 8 ? * 1-5 *)' } }) },
    'on a range': { given: on('cron(0 8 ? * 1-5 *)') },
    'on a list': { given: on('cron(0 8 ? * 1,2,3,4,5 *)') },
    'with no year': { given: on('cron(0 8 ? * 1-5)') },
    'before it is created': {
      given: action({ stored: null, declared: { schedule: 'cron(0 8 ? * 1-5 *)' } }),
    },
  },
});
