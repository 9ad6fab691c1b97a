// What a summary leaves out, in words, for every format.
import { groupBy, unique } from '../model/collections.js';
import { originOf, type HeldBack, type Plan } from '../model/plan.js';
import type { PlanResult, ScanResult } from '../model/results.js';
import { count } from '../model/text.js';
import { firstFew, uncheckedText } from './caveats.js';
import { worstFirst } from './findings.js';

/** Groups held-back changes as reports count them. A migration holds back a whole action, so that action's changes count once. */
export function heldBackItems(heldBack: readonly HeldBack[]): [HeldBack, ...HeldBack[]][] {
  const keyOf = (held: HeldBack): HeldBack | string =>
    held.rule === 'migration' ? JSON.stringify([held.source, held.address]) : held;
  return [...groupBy(heldBack, keyOf).values()];
}

/** Such as "2 actions are held back". */
export function heldBackText(heldBack: readonly HeldBack[]): string {
  const noun = heldBack.every(({ rule }) => rule === 'migration') ? 'action' : 'repair';
  return `${count(heldBackItems(heldBack).length, `${noun} is`, `${noun}s are`)} held back`;
}

/** Such as "2 actions are held back: a in x, b in y". */
export function heldBackClauses(heldBack: readonly HeldBack[]): string[] {
  const names = unique(heldBack.map(({ address, source }) => `${address} in ${source}`));
  return heldBack.length === 0 ? [] : [`${heldBackText(heldBack)}: ${firstFew(names)}`];
}

/** What is still to be done once a plan has been applied. */
export function undoneClauses(
  plan: Plan,
  { findings = [], hidden, waiting = [] }: Partial<PlanResult>,
): string[] {
  const elsewhere = hidden?.inOtherShards ?? 0;
  const { length: edits } = plan.pendingEdits ?? [];
  const [owed, manual] =
    originOf(plan) === 'migration'
      ? [findings, []]
      : [[], findings.filter(({ repairs }) => repairs.length === 0)];
  const advice = '"schedfix scan" gives the advice';
  return [
    ...heldBackClauses(plan.heldBack),
    edits > 0 && `${count(edits, 'edit is', 'edits are')} left to you`,
    owed.length > 0 &&
      `an earlier run's edit is owed for ${firstFew(owed.map(({ address }) => address))}: ${advice}`,
    waiting.length > 0 && `${count(waiting.length, 'action is', 'actions are')} still to be paused`,
    elsewhere > 0 && `${count(elsewhere, 'selected action waits', 'selected actions wait')} in other shards`,
    manual.length > 0 &&
      `${count(manual.length, 'finding has', 'findings have')} no automatic repair: ${advice}`,
  ].filter((clause) => typeof clause === 'string');
}

/** The clauses that follow "The plan changes nothing, but", such as "1 finding is repaired only on request". */
export function idleClauses(plan: Plan, result: Partial<PlanResult>): string[] {
  const { length: unasked } = (result.findings ?? []).filter(
    ({ repairs }) => repairs.length > 0 && repairs.every(({ onRequest }) => onRequest),
  );
  return [
    ...undoneClauses(plan, result),
    ...(unasked > 0 ? [`${count(unasked, 'finding is', 'findings are')} repaired only on request`] : []),
    ...leftOutClauses(result),
  ];
}

/** Such as "--rule hides 1 finding: overdue-action (error) on ADDRESS". The worst come first. */
export function hiddenFindingClauses({ hidden }: Partial<ScanResult>): string[] {
  return Array.from(
    groupBy(worstFirst(hidden?.findings ?? []), ({ flag }) => flag),
    ([flag, own]) => {
      const names = unique(own.map(({ rule, severity, address }) => `${rule} (${severity}) on ${address}`));
      return `${flag} hides ${count(own.length, 'finding')}: ${firstFew(names)}`;
    },
  );
}

function addressClauses({ hidden }: Partial<ScanResult>): string[] {
  return hidden?.resources ? [`--address leaves out ${count(hidden.resources, 'resource')}`] : [];
}

export function hiddenClauses(result: Partial<ScanResult>): string[] {
  return [...hiddenFindingClauses(result), ...addressClauses(result)];
}

/** What a scan did not see, as clauses. */
export function unseenClauses({ states = [], coverage, hidden }: Partial<ScanResult>): string[] {
  const { unknown = [], unread = [] } = coverage ?? {};
  return [
    uncheckedText(states),
    unknown.length > 0 && `${count(unknown.length, 'value is', 'values are')} unknown`,
    unread.length > 0 && `${count(unread.length, 'place is', 'places are')} unread`,
    ...addressClauses({ hidden }),
  ].filter((clause) => typeof clause === 'string');
}

/** All that a count of findings leaves out, as clauses. */
export function leftOutClauses(result: Partial<ScanResult>): string[] {
  const { ignored = 0, baselined = 0 } = result.suppressed ?? {};
  return [
    ...unseenClauses({ ...result, hidden: undefined }),
    ...hiddenClauses(result),
    ...(ignored > 0 ? [`${count(ignored, 'finding is', 'findings are')} ignored`] : []),
    ...(baselined > 0 ? [`${count(baselined, 'finding is', 'findings are')} in the baseline`] : []),
  ];
}

/** One sentence, so that a claim that there is nothing is never quoted without its limits. */
export function qualified(claim: string, clauses: readonly string[]): string {
  return clauses.length === 0 ? `${claim}.` : `${claim}, but ${clauses.join('; ')}.`;
}

export function noActionsText(
  result: Partial<ScanResult>,
  claim = 'No scheduled actions were found',
): string {
  return qualified(claim, unseenClauses(result));
}
