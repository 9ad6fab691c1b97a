// Whether and how a rollback can create a deleted action again.
import { windowOf } from '../../kinds/index.js';
import type { ActionKind } from '../../model/resource.js';
import type { ActionValues, Instant } from '../../model/values.js';
import { isRate } from '../../schedule/expression.js';
import { afterPut, landed, sendable } from '../../schedule/start.js';

/** The values with which to create the action again at `now`. `null` if it has no run left, since AWS would refuse it. */
export function recreation(kind: ActionKind, deleted: ActionValues, now: Instant): ActionValues | null {
  const [window, sent] = [windowOf(kind), sendable(kind, afterPut(kind, deleted, [], now), now)];
  const run = window.runAtStart(landed(kind, sent, now));
  const hasNoRun = run !== null && sent.endTime !== null && run >= sent.endTime;
  return hasNoRun || window.whyRefused(sent, now) ? null : sent;
}

/** Why a rollback may not bring a deleted action back as it was. */
export function whyIrreversible(kind: ActionKind, live: ActionValues, now: Instant): string | undefined {
  const { schedule, startTime, endTime } = live;
  if (!recreation(kind, live, now)) return 'It has no run left, so AWS would not let it be created again.';
  const limit = schedule === null ? startTime : endTime;
  if (limit !== null && !recreation(kind, live, limit))
    return `AWS lets it be created again only while it has a run left, which is not after ${limit}.`;
  if (sendable(kind, live, now).startTime !== startTime)
    return 'AWS takes no start in the past, so the old one cannot be put back.';
  if (startTime === null && isRate(kind, live))
    return 'A rate with no start may count afresh once the action is created again.';
  return undefined;
}
