import { AwsError, type Operations } from '../call.js';
import { isEventBridgeRecurrence } from '../cron.js';
import type { Rule } from '../records.js';
import type { Region } from '../region.js';
import { demandName, demandOneOf, demandRange, invalid } from './constraints.js';
import { page } from './paging.js';

const STATES = ['ENABLED', 'DISABLED', 'ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS'];

interface Key {
  Name: string;
  EventBusName?: string;
}

type Tags = { Key: string; Value: string }[];

interface WireRule extends Key {
  ScheduleExpression?: string;
  EventPattern?: string;
  State?: string;
  Description?: string;
  RoleArn?: string;
  Tags?: Tags;
}

interface ListInput {
  EventBusName?: string;
  NamePrefix?: string;
  Limit?: number;
  NextToken?: string;
}

export function busName(nameOrArn = 'default'): string {
  return nameOrArn.replace(/^arn:.*?:event-bus\//, '');
}

function keyOf({ Name, EventBusName }: Key): Pick<Rule, 'bus' | 'name'> {
  demandName(Name);
  return { bus: busName(EventBusName), name: Name };
}

function requireRule(region: Region, query: Partial<Rule>): Rule {
  const rule = region.rules.find(query);
  if (rule) return rule;
  const message = `Rule ${query.name ?? query.arn} does not exist on EventBus ${query.bus ?? 'default'}.`;
  throw new AwsError('ResourceNotFoundException', message);
}

function refuseManaged(rule: Rule | undefined): void {
  if (rule?.managedBy)
    throw new AwsError('ManagedRuleException', `Rule ${rule.name} is managed by ${rule.managedBy}.`);
}

function change(region: Region, query: Partial<Rule>, changes: (rule: Rule) => Partial<Rule>): void {
  const rule = requireRule(region, query);
  refuseManaged(rule);
  region.rules.update(query, changes(rule));
}

const readTags = (tags: Tags = []) => Object.fromEntries(tags.map(({ Key, Value }) => [Key, Value]));

function wireRule(rule: Rule) {
  return {
    Name: rule.name,
    Arn: rule.arn,
    EventBusName: rule.bus,
    ScheduleExpression: rule.schedule,
    EventPattern: rule.pattern,
    State: rule.state,
    Description: rule.description,
    RoleArn: rule.roleArn,
    ManagedBy: rule.managedBy,
  };
}

export const rules: Operations = {
  PutRule(input: WireRule, { region }) {
    const key = keyOf(input);
    const old = region.rules.find(key);
    const [schedule, pattern] = [input.ScheduleExpression || null, input.EventPattern || null];
    refuseManaged(old);
    demandOneOf('state', input.State, STATES);
    if (!schedule && !pattern)
      throw invalid('Parameter(s) EventPattern or ScheduleExpression must be specified.');
    if (schedule && key.bus !== 'default')
      throw invalid('ScheduleExpression is supported only on the default event bus.');
    // Unlike Scheduler, a rule wants a rate's unit to agree with its number.
    if (schedule && (!isEventBridgeRecurrence(schedule) || /^rate\((1 \w+s|(?!1 ).*[^s])\)$/.test(schedule)))
      throw invalid('Parameter ScheduleExpression is not valid.');
    const { arn } = region.rules.put({
      ...key,
      schedule,
      pattern,
      state: input.State,
      description: input.Description,
      roleArn: input.RoleArn,
      tags: old?.tags ?? readTags(input.Tags),
    });
    return { RuleArn: arn };
  },

  DescribeRule: (input: Key, { region }) => ({
    ...wireRule(requireRule(region, keyOf(input))),
    CreatedBy: region.account,
  }),

  ListRules({ EventBusName, NamePrefix = '', Limit = 100, NextToken: token }: ListInput, { region }) {
    demandRange('limit', Limit, 1, 100);
    const named = region.rules
      .all({ bus: busName(EventBusName) })
      .filter(({ name }) => name.startsWith(NamePrefix));
    const { items, NextToken } = page(named, token, Limit, region.behaviour);
    return { Rules: items.map(wireRule), NextToken };
  },

  EnableRule: (input: Key, { region }) => change(region, keyOf(input), () => ({ state: 'ENABLED' })),

  DisableRule: (input: Key, { region }) => change(region, keyOf(input), () => ({ state: 'DISABLED' })),

  DeleteRule(input: Key & { Force?: boolean }, { region }) {
    if (!input.Force) refuseManaged(region.rules.find(keyOf(input)));
    region.rules.delete(keyOf(input));
  },

  ListTagsForResource({ ResourceARN: arn }: { ResourceARN: string }, { region }) {
    return {
      Tags: Object.entries(requireRule(region, { arn }).tags).map(([Key, Value]) => ({ Key, Value })),
    };
  },

  TagResource({ ResourceARN: arn, Tags }: { ResourceARN: string; Tags: Tags }, { region }) {
    change(region, { arn }, ({ tags }) => ({ tags: { ...tags, ...readTags(Tags) } }));
  },

  UntagResource({ ResourceARN: arn, TagKeys }: { ResourceARN: string; TagKeys: string[] }, { region }) {
    change(region, { arn }, ({ tags }) => ({
      tags: Object.fromEntries(Object.entries(tags).filter(([key]) => !TagKeys.includes(key))),
    }));
  },
};
