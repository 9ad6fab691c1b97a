import { expect, test } from 'vitest';
import { action, group, PLACE, rule, schedule, scheduler } from './builders.js';
import { findingsOf, testRule } from './tester.js';

const PLAN = { source: 'tfplan.json', live: 'unknown' };
const NO_ARN = { ...PLACE, partition: null, account: null };
const [OLD, NEW] = ['module.old.aws_autoscaling_schedule.this["up"]', 'aws_autoscaling_schedule.up'];
const [OLD_URN, NEW_URN] = ['urn:pulumi:dev::shop::Schedule::up', 'urn:pulumi:dev::shop::Hours$Schedule::up'];

const destroyed = (rest = {}, build = schedule) =>
  build({ ...PLAN, address: OLD, isPriorOnly: true, isDeleted: true, ...rest });
const created = (rest = {}, build = schedule) =>
  build({ ...PLAN, address: NEW, stored: null, planned: 'create', place: NO_ARN, ...rest });
const pulumi = (address) => ({ tool: 'pulumi', address });
const plannedGroup = group({ ...PLAN, name: 'web', planned: 'none' });

testRule('move-deletes-action', {
  silent: {
    'on the same name in another schedule group': [
      destroyed({}, scheduler),
      created({ identity: { group: 'lab', name: 'a' } }, scheduler),
    ],
    'on a rule that gives way to a Scheduler schedule': [destroyed({}, rule), created({}, scheduler)],
    'on a moved block': schedule({ ...PLAN, address: NEW, planned: 'none' }),
    'on a plain destroy': destroyed(),
    'on a replacement that destroys first': [destroyed(), created({ address: OLD })],
    'on a replacement that destroys first, beside another owner': [
      destroyed(),
      created({ address: OLD }),
      schedule(),
    ],
    'on a new name in AWS': [destroyed({ createsFirst: true }), created({ address: OLD, name: 'b' })],
    'on the same name in another region': [
      destroyed(),
      created({ place: { ...NO_ARN, region: 'eu-west-1' } }),
    ],
    'on the same name in another account': [
      destroyed(),
      schedule({ place: { ...PLACE, account: '210987654321' } }),
    ],
    "on a new root's first plan in another account": [
      destroyed(),
      created({ source: 'new.json', place: { ...PLACE, account: '210987654321' }, accountAssumed: true }),
    ],
    'on the same name on a new group whose name is computed': [
      destroyed(),
      created({ identity: null, knownNames: { name: 'a' }, parentAddress: 'green' }),
      group({ ...PLAN, address: 'green', identity: null, stored: null, planned: 'create' }),
    ],
    "beside the plan's own state": [
      destroyed(),
      plannedGroup,
      schedule({ address: OLD }),
      group({ name: 'web' }),
    ],
    'beside a state whose configuration has dropped it': [
      destroyed(),
      plannedGroup,
      schedule({ address: OLD, isRemoved: true }),
    ],
  },
  usual: { severity: 'error', field: null },
  firing: {
    'on a renamed Scheduler schedule': {
      given: [destroyed({}, scheduler), created({}, scheduler)],
      says: 'refuses a name that is taken',
    },
    'on a renamed rule': { given: [destroyed({}, rule), created({}, rule)], says: 'race' },
    'on a rename': { given: [destroyed(), created()], says: [`creates it as ${NEW}`, 'race'] },
    'on a renamed target action': { given: [destroyed({}, action), created({}, action)], says: 'race' },
    'on a rename in a plan that spans two accounts': {
      given: [
        destroyed(),
        created(),
        group({ ...PLAN, planned: 'none', place: { ...PLACE, account: '210987654321' } }),
      ],
      says: 'race',
    },
    "on a new root's first plan": {
      given: [destroyed(), created({ source: 'new.json', place: PLACE, accountAssumed: true })],
      says: 'in new.json also manages',
    },
    "on a new root's first plan, offline": {
      given: [destroyed(), created({ source: 'new.json' })],
      says: 'in new.json',
    },
    'on a rename whose group is computed': {
      given: [destroyed(), created({ identity: null, knownNames: { name: 'a' } })],
      severity: 'warning',
      says: 'known only after the apply',
    },
    "on a state whose configuration has the block that the plan's has lost": {
      given: [
        destroyed({ isRemoved: true }),
        schedule({ address: OLD, block: { file: 'main.tf', line: 1 } }),
      ],
      says: 'in main.tfstate also manages',
    },
    'on a count that shifts': {
      given: [destroyed(), created(), destroyed({ address: NEW, name: 'first' })],
      says: 'Key the instances by name',
    },
    'on a replacement that creates first': {
      given: [destroyed({ createsFirst: true }), created({ address: OLD })],
      says: 'create_before_destroy',
    },
    'on a deposed object': {
      given: [destroyed({ createsFirst: true }), schedule({ ...PLAN, address: OLD, planned: 'none' })],
      says: 'deposed',
    },
    'on an action that another plan imports': {
      given: [destroyed(), schedule({ source: 'other.json', address: OLD, planned: 'none' })],
      says: 'in other.json also manages',
    },
    'on a state that was split off under the same address': {
      given: [destroyed(), plannedGroup, schedule({ address: OLD })],
      says: 'in main.tfstate also manages',
    },
  },
});

test.each([
  ['a moved block', [destroyed(), created()], `moved {\n  from = ${OLD}\n  to   = ${NEW}\n}`],
  ['an alias', [destroyed(pulumi(OLD_URN)), created(pulumi(NEW_URN))], `aliases: ["${OLD_URN}"]`],
  [
    'a removed block, which takes no keys',
    [destroyed(), schedule(pulumi(NEW_URN))],
    'removed {\n  from = module.old.aws_autoscaling_schedule.this\n  lifecycle {\n    destroy = false\n  }\n}',
  ],
  [
    'a command, for one instance of a block that stays',
    [
      destroyed(),
      schedule(),
      schedule({ ...PLAN, name: 'b', address: OLD.replace('up', 'down'), planned: 'none' }),
    ],
    `terraform state rm '${OLD}'`,
  ],
  ['retainOnDelete', [destroyed(pulumi(OLD_URN)), schedule()], 'retainOnDelete: true'],
  [
    'deleteBeforeReplace',
    [destroyed({ ...pulumi(OLD_URN), createsFirst: true }), created(pulumi(OLD_URN))],
    'deleteBeforeReplace: true',
  ],
])('it prints %s', (_, subjects, snippet) => {
  expect(findingsOf('move-deletes-action', subjects)).toMatchObject([{ snippet }]);
});
