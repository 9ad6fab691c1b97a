import type { Access } from './access.js';
import type { RuleId, Severity } from './finding.js';
import type { Target } from './location.js';
import type { Selector } from './migration.js';

/** The id of a built-in rule, or of a rule in `customRules`. Unlike plain `string`, this type lets editors complete the built-in ids. */
export type AnyRuleId = RuleId | (string & Record<never, never>);

export interface Ignore {
  readonly rule: AnyRuleId;
  /** A glob, as for `--address`. */
  readonly address: string;
  /** A glob that narrows the ignore to some states. */
  readonly source?: string;
  readonly reason: string;
  /** The last day, `YYYY-MM-DD` in UTC, on which the ignore holds. */
  readonly expires?: string;
}

/**
 * A limit that must hold for each group or target on which `select` matches an action. It
 * needs `minAtLeast`, `maxAtMost` or both.
 */
export interface Expectation {
  /** Left out, every action matches. */
  readonly select?: Selector;
  /** Days, hours or both, such as `Mon-Fri 08:00-18:00`. Left out, always. */
  readonly during?: string;
  /** The zone that `during` is read in. By default UTC. */
  readonly zone?: string;
  readonly minAtLeast?: number;
  readonly maxAtMost?: number;
}

/** The content of `schedfix.yaml`, with its paths made relative to the working folder. */
export interface Settings {
  readonly targets?: readonly (string | Target)[];
  /** The role to assume in every account that `accounts` does not list. */
  readonly roleName?: string;
  readonly accounts?: Readonly<Record<string, Access>>;
  /** For the state bucket and its lock table. `role` is an ARN here. */
  readonly stateAccess?: Access & { readonly region?: string };
  /** Turns a rule off, or gives all its findings one severity. */
  readonly rules?: Readonly<Partial<Record<AnyRuleId, Severity | 'off'>>>;
  readonly ignore?: readonly Ignore[];
  readonly expect?: readonly Expectation[];
}
