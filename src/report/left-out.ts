// What a summary leaves out, in words, for every format.
import { groupBy, unique } from '../model/collections.js';
import { SEVERITIES } from '../model/finding.js';
import type { HeldBack } from '../model/plan.js';
import type { ScanResult } from '../model/results.js';
import { count } from '../model/text.js';
import { firstFew, uncheckedText } from './caveats.js';

/** Such as "2 actions are held back: a in x, b in y". A migration holds back an action as a whole, though it may show its edits apart. */
export function heldBackClauses(heldBack: readonly HeldBack[]): string[] {
  if (heldBack.length === 0) return [];
  const names = unique(heldBack.map(({ address, source }) => `${address} in ${source}`));
  const amount = heldBack.every(({ rule }) => rule === 'migration')
    ? count(names.length, 'action is', 'actions are')
    : count(heldBack.length, 'repair is', 'repairs are');
  return [`${amount} held back: ${firstFew(names)}`];
}

/** What the flags hid, such as "--rule hides 1 finding: overdue-action (error) on ADDRESS". The worst come first. */
export function hiddenClauses({ hidden }: Partial<ScanResult>): string[] {
  const { findings = [], resources = 0 } = hidden ?? {};
  const worstFirst = SEVERITIES.toReversed().flatMap((level) =>
    findings.filter(({ severity }) => severity === level),
  );
  return [
    ...Array.from(
      groupBy(worstFirst, ({ flag }) => flag),
      ([flag, own]) => {
        const names = unique(own.map(({ rule, severity, address }) => `${rule} (${severity}) on ${address}`));
        return `${flag} hides ${count(own.length, 'finding')}: ${firstFew(names)}`;
      },
    ),
    ...(resources > 0 ? [`--address leaves out ${count(resources, 'resource')}`] : []),
  ];
}

/** What a scan did not see, as clauses. */
export function unseenClauses({ states = [], coverage, hidden }: Partial<ScanResult>): string[] {
  const { unknown = [], unread = [] } = coverage ?? {};
  return [
    uncheckedText(states),
    unknown.length > 0 && `${count(unknown.length, 'value is', 'values are')} unknown`,
    unread.length > 0 && `${count(unread.length, 'place is', 'places are')} unread`,
    ...hiddenClauses({ hidden: hidden && { ...hidden, findings: [] } }),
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

export function noActionsText(result: Partial<ScanResult>): string {
  return qualified('No scheduled actions were found', unseenClauses(result));
}
