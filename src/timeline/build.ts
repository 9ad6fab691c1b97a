import { effectiveSizes } from '../kinds/effective.js';
import { actionSpec, parentSpec } from '../kinds/index.js';
import { isAction } from '../kinds/index.js';
import { hasIdentity, parentOf } from '../kinds/keys.js';
import { groupBy } from '../model/collections.js';
import type { Finding, RuleId } from '../model/finding.js';
import { toInstant, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import { liveValues, type Subject } from '../model/subject.js';
import { compareText } from '../model/text.js';
import { SIZE_FIELDS, type Instant } from '../model/values.js';
import { memo } from '../schedule/memo.js';
import { DAY } from '../schedule/units.js';
import { compareRuns, type Comparison } from './compare.js';
import { hasUnknownTiming, intendedValues } from './intent.js';
import { toSide } from './side.js';
import {
  SLOTS,
  type ActionRuns,
  type ActionTimeline,
  type Mark,
  type Span,
  type TargetTimeline,
  type Timeline,
} from './types.js';

type Action = Subject<ActionKind>;
type Target = Pick<TargetTimeline, 'kind' | 'name' | 'dimension' | 'account' | 'region'>;

interface Context {
  readonly span: Span;
  readonly findingsOf: (action: Action) => readonly Finding[];
  readonly runsOf: (comparison: Comparison) => ActionRuns;
}

const FAILING_RULES: readonly RuleId[] = ['invalid-sizes', 'max-below-on-demand-base', 'implicit-zero-size'];
const COMPARISONS = { found: 'compared', missing: 'missing', unknown: 'not-compared' } as const;

/** The most runs listed for one side of an action. A large fleet shares `RUNS_IN_ALL`, down to one a slot. */
const RUNS_PER_ACTION = 500;
const RUNS_IN_ALL = 100_000;

/** Every action's runs in the `days` after `now`, intended beside live, by the group or target they resize. */
export function buildTimeline(
  subjects: readonly Subject[],
  findings: readonly Finding[],
  { now, days }: { now: Instant; days: number },
): Timeline {
  const span = { from: now, until: toInstant(toMillis(now) + days * DAY) };
  const actions = subjects.filter(isAction);
  const limit = Math.max(SLOTS, Math.min(RUNS_PER_ACTION, RUNS_IN_ALL / actions.length));

  const resourceKey = ({ source, address }: Action | Finding): string => JSON.stringify([source, address]);
  const byResource = groupBy(findings, resourceKey);
  const compared = memo<ActionRuns>(1000);
  const context: Context = {
    span,
    findingsOf: (action) => byResource.get(resourceKey(action)) ?? [],
    runsOf: (comparison) => compared(JSON.stringify(comparison), () => compareRuns(comparison, span, limit)),
  };

  const targets = [...groupBy(actions, targetKey)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, members]) => targetTimeline(members, context));
  return { ...span, days, targets };
}

function targetOf(action: Action): Target {
  const kind = actionSpec(action.kind).parentKind;
  const label = hasIdentity(action)
    ? parentSpec(kind).label(parentOf(action).identity)
    : { name: null, dimension: null };
  return { kind, ...label, account: action.place.account, region: action.place.region };
}

/** A name alone does not identify a group, so where more is unknown the state and the address stand in. */
function targetKey(action: Action): string {
  const { kind, name, dimension, account, region } = targetOf(action);
  const state = name === null || account === null || region === null ? action.source : null;
  const address = name === null ? (action.parentAddress ?? action.address) : null;
  return JSON.stringify([account, region, name, dimension, kind, state, address]);
}

function targetTimeline(actions: readonly [Action, ...Action[]], context: Context): TargetTimeline {
  const parent = actions.map((action) => liveValues(action.parent)).find((values) => values !== null);
  const suspended =
    parent?.suspended ??
    actions.some((action) => context.findingsOf(action).some(({ rule }) => rule === 'suspended-schedule'));
  return {
    ...targetOf(actions[0]),
    suspended,
    bounds: parent ? { minSize: parent.minSize, maxSize: parent.maxSize } : null,
    actions: actions
      .map((action) => actionTimeline(action, suspended, context))
      .sort(
        (a, b) =>
          compareText(a.name, b.name) || compareText(a.source, b.source) || compareText(a.address, b.address),
      ),
  };
}

/** Rules judge the sizes that the next apply sends. Until it has, the runs take place with the old ones. */
function runsWithJudgedSizes(action: Action): boolean {
  const running = liveValues(action.live) ?? action.stored;
  const judged = effectiveSizes(action);
  return running === null || SIZE_FIELDS.every((field) => judged[field] === running[field]);
}

function actionTimeline(
  action: Action,
  suspended: boolean,
  { span, findingsOf, runsOf }: Context,
): ActionTimeline {
  const { kind, source, address } = action;
  const failure = findingsOf(action).find(
    ({ rule, severity }) =>
      severity === 'error' && FAILING_RULES.includes(rule) && runsWithJudgedSizes(action),
  );
  const unknown = hasUnknownTiming(action) ? 'The configuration computes its expression or its zone.' : null;
  const intended = toSide(kind, intendedValues(action, span.from), span, unknown);
  const live = action.live.status === 'found' ? toSide(kind, action.live.values, span) : action.live.status;

  const obstacles: Mark[] = [];
  if (failure) obstacles.push('will-fail');
  if (suspended) obstacles.push('suspended');
  return {
    name: action.identity?.name ?? address,
    source,
    address,
    comparison: COMPARISONS[action.live.status],
    intended,
    live: typeof live === 'string' ? null : live,
    failure: failure ? { rule: failure.rule, message: failure.message } : null,
    ...runsOf({ kind, intended, live, obstacles }),
  };
}
