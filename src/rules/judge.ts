import { hasSecretTiming } from '../kinds/effective.js';
import { cached } from '../model/collections.js';
import type { Finding } from '../model/finding.js';
import type { Declared, Kind } from '../model/resource.js';
import { liveValues, type Subject } from '../model/subject.js';
import type { FieldValues } from '../model/values.js';
import type { RuleContext, Rule, Verdict } from './rule.js';

/** A finding without the parts that the scan adds later. */
export type Judgement = Omit<Finding, 'fingerprint' | 'command'>;

function toJudgement(rule: Rule, subject: Subject, verdict: Verdict): Judgement {
  const { field } = verdict;
  const { block } = subject;
  const origin = verdict.origin ?? (field && subject.origins?.[field]) ?? subject.origin;
  const stored: FieldValues | null = subject.stored;
  const live = liveValues<FieldValues>(subject.live);
  const declared = field && (subject.declared as Declared<FieldValues>)[field];
  return {
    rule: rule.id,
    severity: verdict.severity ?? rule.severity,
    source: subject.source,
    address: subject.address,
    kind: subject.kind,
    account: subject.place.account,
    region: subject.place.region,
    field,
    ...(verdict.about !== undefined && { about: verdict.about }),
    stored: verdict.stored === undefined ? ((field && stored?.[field]) ?? null) : verdict.stored,
    live: (field && live?.[field]) ?? null,
    compared: subject.live.status !== 'unknown',
    ...(declared && declared !== 'omitted' && { declared: declared.value }),
    message: verdict.message,
    consequence: verdict.consequence,
    ...(verdict.advice !== undefined && { advice: verdict.advice }),
    ...(verdict.snippet !== undefined && { snippet: verdict.snippet }),
    repairs: verdict.repairs ?? [],
    ...(subject.varFile !== undefined && { varFile: subject.varFile }),
    ...(origin && { origin: { file: origin.file, line: origin.line } }),
    ...(block && { position: (field && block.attributes[field]) ?? { file: block.file, line: block.line } }),
    ...(subject.stateLine !== undefined && { stateLine: subject.stateLine }),
  };
}

const rulesByKind = new WeakMap<readonly Rule[], Map<Kind, Rule[]>>();

function rulesFor(subject: Subject, all: readonly Rule[]): readonly Rule[] {
  const { kind, planned, isCloudControl } = subject;
  const byKind = cached(rulesByKind, all, () => new Map<Kind, Rule[]>());
  let rules = cached(byKind, kind, () => all.filter(({ kinds }) => kinds.includes(kind)));
  if (hasSecretTiming(subject)) rules = rules.filter(({ allowsSecrets }) => allowsSecrets);
  if (isCloudControl) rules = rules.filter(({ blamesProvider }) => !blamesProvider);
  // A plan is judged only by what its apply does.
  if (subject.isDeleted) return rules.filter(({ reachesDeleted }) => reachesDeleted);
  return planned
    ? rules.filter((rule) => (planned === 'none' ? rule.reachesUnchanged : rule.preApply))
    : rules;
}

export function judge(subject: Subject, rules: readonly Rule[], context: RuleContext): Judgement[] {
  const judgements: Judgement[] = [];
  for (const rule of rulesFor(subject, rules)) {
    const verdicts = rule.judge(subject, context);
    if (!verdicts) continue;
    for (const verdict of 'message' in verdicts ? [verdicts] : verdicts)
      if (!verdict.field || !subject.secret?.includes(verdict.field))
        judgements.push(toJudgement(rule, subject, verdict));
  }
  return judgements;
}
