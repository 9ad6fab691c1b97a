import type { Simulation } from '../forecast/simulation.js';
import type { Position } from '../model/block.js';
import type { Repair, RuleId, Severity } from '../model/finding.js';
import type { Kind } from '../model/resource.js';
import type { Expectation } from '../model/settings.js';
import type { Subject } from '../model/subject.js';
import type { Field, Instant, Value } from '../model/values.js';
import type { Fleet } from './fleet.js';

/** What a rule has to say. The engine adds the resource's address and its values of `field`. */
export interface Verdict {
  /** Set where this finding's severity differs from the rule's. */
  readonly severity?: Severity;
  readonly field: Field | null;
  /** Tells apart several verdicts on one field. It joins the fingerprint, so it must not change from day to day. */
  readonly about?: string;
  /** Where a person would edit, if that is not where the resource or its `field` is written. */
  readonly origin?: Position;
  /** The value of `field` in state. Needed for a resource in a plan, whose `stored` holds what will be sent. */
  readonly stored?: Value;
  readonly message: string;
  readonly consequence: string;
  readonly advice?: string;
  readonly snippet?: string;
  readonly repairs?: readonly Repair[];
}

export interface RuleContext {
  readonly now: Instant;
  readonly fleet: Fleet;
  /** The settings' `expect`. */
  readonly expectations?: readonly Expectation[];
  /** Set while a migration is judged: the simulation of the group or target without the migration. */
  readonly standing?: Simulation;
}

export interface Rule<K extends Kind = Kind> {
  readonly id: RuleId;
  readonly title: string;
  readonly severity: Severity;
  readonly kinds: readonly K[];
  /** The fault comes from a quirk of the AWS provider, so `awscc` and `aws-native` resources are not judged. */
  readonly blamesProvider?: true;
  /** The rule also judges what a Terraform plan is about to send. */
  readonly preApply?: true;
  /** On a plan, the rule also sees the resources that the apply leaves alone, since a change to another resource can harm them. */
  readonly reachesUnchanged?: true;
  /** On a plan, the rule also sees the actions that the apply destroys, as they are before the apply. */
  readonly reachesDeleted?: true;
  /** The rule also judges a resource whose expression, zone or window is a Pulumi secret, and so looks unset. */
  readonly allowsSecrets?: true;
  /** What the rule needs from AWS in order to fire. A `preApply` rule can fire on a plan without it. */
  readonly needs?: 'live' | 'history';
  judge(subject: Subject<K>, context: RuleContext): Verdict | readonly Verdict[] | null;
}

/** Narrows `judge`'s subject to the rule's `kinds`. The engine passes it no other. */
export function defineRule<K extends Kind>(rule: Rule<K>): Rule {
  return rule;
}
