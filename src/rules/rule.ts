import type { Repair, RuleId, Severity } from '../model/finding.js';
import type { Kind } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import type { Field, Instant } from '../model/values.js';
import type { Fleet } from './fleet.js';

/** What a rule has to say. The engine adds the resource's address and its values of `field`. */
export interface Verdict {
  /** Where it differs from the rule's usual one. */
  readonly severity?: Severity;
  readonly field: Field | null;
  readonly message: string;
  readonly consequence: string;
  readonly advice?: string;
  readonly repairs?: readonly Repair[];
}

export interface Context {
  readonly now: Instant;
  readonly fleet: Fleet;
}

export interface Rule<K extends Kind = Kind> {
  readonly id: RuleId;
  readonly title: string;
  readonly severity: Severity;
  readonly kinds: readonly K[];
  /** The fault comes from a habit of the AWS provider, so `awscc` and `aws-native` resources are not judged. */
  readonly blamesProvider?: true;
  /** The rule also judges what a Terraform plan is about to send. */
  readonly preApply?: true;
  /** The rule also judges a resource whose expression, zone or window is a Pulumi secret, and so looks unset. */
  readonly allowsSecrets?: true;
  /** Evidence without which the rule never fires, but for a `preApply` rule on a plan. */
  readonly needs?: 'live' | 'history';
  judge(subject: Subject<K>, context: Context): Verdict | readonly Verdict[] | null;
}

/** Narrows `judge`'s subject to the rule's `kinds`. The engine passes it no other. */
export function defineRule<K extends Kind>(rule: Rule<K>): Rule {
  return rule;
}
