import type { CommonOptions } from '../environment/options.js';
import type { RuleId, Severity } from '../model/finding.js';
import type { VarOptions } from '../model/variables.js';
import type { CustomRule } from '../rules/custom.js';

export interface ScanOptions extends CommonOptions, VarOptions {
  readonly offline?: boolean;
  readonly liveFrom?: readonly string[];
  /** The account of resources that have no ARN. */
  readonly account?: string;
  readonly rules?: readonly RuleId[];
  readonly skipRules?: readonly RuleId[];
  /** Rules of the program's own, judged after schedfix's. */
  readonly customRules?: readonly CustomRule[];
  readonly addresses?: readonly string[];
  readonly minSeverity?: Severity;
  readonly now?: Date | string;
  readonly deep?: boolean;
  readonly configDir?: string;
  readonly tfPlan?: string;
  readonly previous?: readonly string[];
  readonly workspaces?: readonly string[] | 'all';
  readonly stacks?: readonly string[] | 'all';
  /** Makes a scan incomplete if its coverage has anything unknown or unread. */
  readonly strict?: boolean;
  readonly baseline?: string;
}
