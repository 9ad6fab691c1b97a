import type { Intent } from '../change/intent.js';
import type { ErrorFinder } from '../change/judge.js';
import { Forecast } from '../forecast/forecast.js';
import type { EditGroup } from '../model/edits.js';
import type { LiveMode } from '../model/scanned.js';
import type { Action } from '../model/subject.js';
import type { Instant } from '../model/values.js';

/** What the user decides about how changes are made. Each does what the flag of its name does. */
export interface Choices {
  /** The default is `aws`, except that no AWS write is then planned from a copy of a state. */
  readonly via?: 'aws' | 'source' | 'state' | 'pulumi';
  readonly refreshOnly?: boolean;
  readonly startTime?: 'clear' | 'next';
  readonly output?: string;
  readonly writeConfig?: boolean;
}

export interface PlanContext extends Choices {
  readonly now: Instant;
  readonly liveMode: LiveMode;
  /** The drafted edits for the intents that change configuration. */
  readonly edits: readonly EditGroup<Intent>[];
  readonly errorsIn: ErrorFinder;
  readonly forecastOf: (action: Action) => Forecast;
  /** The resources that manage one live action. They all share this list. */
  readonly managersOf: (action: Action) => readonly Action[];
}
