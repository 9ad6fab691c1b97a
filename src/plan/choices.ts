import type { RuleId } from '../model/finding.js';
import type { LiveMode } from '../model/scanned.js';
import type { Instant } from '../model/values.js';
import type { Fleet } from '../rules/fleet.js';

/** What the user decides about a repair. Each does what the flag of its name does. */
export interface Choices {
  readonly allow?: readonly RuleId[];
  /** Left out, it is `aws`, but with no AWS write from a copy of a state. */
  readonly via?: 'aws' | 'state' | 'pulumi';
  readonly refreshOnly?: boolean;
  readonly startTime?: 'clear' | 'next';
  readonly output?: string;
  readonly writeConfig?: boolean;
}

export interface PlanContext extends Choices {
  readonly now: Instant;
  readonly liveMode: LiveMode;
  readonly fleet: Fleet;
}
