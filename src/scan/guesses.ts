// A var file or a TF_VAR_* that nobody named can raise a finding, but never justifies a write. So a root with such
// a guess is judged twice, and the planner sees only what holds without it.
import { isDeepStrictEqual } from 'node:util';
import { holdBack } from '../change/hold-back.js';
import { groupBy, unique } from '../model/collections.js';
import type { Finding, Repair } from '../model/finding.js';
import { sha256 } from '../model/hash.js';
import type { HeldBack } from '../model/plan.js';
import type { Resource } from '../model/resource.js';
import { shellWord } from '../model/text.js';
import { varFromShell } from '../model/variables.js';
import type { KnownState } from './add-context.js';
import type { Comparison } from './compare.js';

/** The flags that turn a guess into the user's word. The environment comes first, as it is the weakest. */
export function flagsNamingGuess({ guess }: KnownState, varFile: string | undefined): string[] {
  return [
    ...(guess?.fromEnvironment ?? []).map((name) => varFromShell(name, `TF_VAR_${name}`)),
    ...(varFile === undefined ? [] : [`--var-file ${shellWord(varFile)}`]),
  ];
}

/** The same states with no guess. What AWS said of a resource holds for it still, if its names are still known. */
export function withoutGuesses(
  states: readonly KnownState[],
  comparisons: ReadonlyMap<Resource, Comparison>,
): [states: KnownState[], comparisons: Map<Resource, Comparison>] {
  const carried = new Map(comparisons);
  const sure = states.map((known) => {
    if (!known.guess) return known;
    const guessed = new Map(known.resources.map((resource) => [resource.address, comparisons.get(resource)]));
    for (const resource of known.guess.resourcesWithout) {
      const comparison = resource.identity && guessed.get(resource.address);
      if (comparison) carried.set(resource, comparison);
    }
    return { ...known, resources: known.guess.resourcesWithout, guess: undefined };
  });
  return [sure, carried];
}

function keyOf({ source, rule, address, field, about }: Finding): string {
  return JSON.stringify([source, rule, address, field, about]);
}

function gist({ severity, message, consequence, advice, repairs }: Finding): unknown {
  return [severity, message, consequence, advice, repairs.map(({ target, changes }) => [target, changes])];
}

/** A finding that needs no guess is reported once, as it would be with no var file there. */
export function mergeFindings(guessed: readonly Finding[], sure: readonly Finding[]): Finding[] {
  const sureByKey = groupBy(sure, keyOf);
  const merged = unique(
    guessed.map(
      (finding) =>
        sureByKey.get(keyOf(finding))?.find((twin) => isDeepStrictEqual(gist(twin), gist(finding))) ??
        finding,
    ),
  );
  const alike = groupBy(merged, keyOf);
  return merged.map((finding) => {
    const { varFile, fingerprint } = finding;
    const collides = alike.get(keyOf(finding))?.some((other) => other.varFile !== varFile);
    return varFile !== undefined && collides
      ? { ...finding, fingerprint: sha256(fingerprint + varFile).slice(0, fingerprint.length) }
      : finding;
  });
}

/** Leaves each finding the repairs that it also has with no guess, and holds back the others. */
export function withholdGuessed(
  findings: readonly Finding[],
  sure: readonly Finding[],
  states: readonly KnownState[],
  allow: readonly string[],
): { findings: Finding[]; heldBack: HeldBack[] } {
  const sureByKey = groupBy(sure, keyOf);
  const stateOf = new Map(states.map((known) => [known.source, known]));
  const heldBack: HeldBack[] = [];
  const narrow = (finding: Finding, repair: Repair): Repair[] => {
    const { rule, source, varFile } = finding;
    const { target, changes, ignore } = repair;
    if (repair.onRequest && !allow.includes(rule)) return [repair];
    const twin = sureByKey
      .get(keyOf(finding))
      ?.flatMap(({ repairs }) => repairs)
      .find(
        (other) =>
          other.target === target && isDeepStrictEqual([other.changes, other.ignore], [changes, ignore]),
      );
    if (twin) return [{ ...twin, optIn: twin.optIn ?? repair.optIn }];

    const known = stateOf.get(source);
    const flags = known ? flagsNamingGuess(known, varFile) : [];
    const guess = varFile ?? (flags.length > 0 ? 'TF_VAR_*' : "another root's var file");
    const further = [
      ...(repair.optIn === undefined && !repair.onRequest ? [] : [`--allow ${rule}`]),
      ...(target === 'configuration' ? ['--write-config'] : []),
    ];
    const reason = `It rests on ${guess}, which is only guessed to be in use.`;
    const flag = flags.length > 0 ? [...flags, ...further].join(' ') : null;
    heldBack.push(holdBack({ ...repair, rule, subject: finding, obstacles: [{ reason, flag }] }));
    return [];
  };
  const narrowed = findings.map((finding) => ({
    ...finding,
    repairs: finding.repairs.flatMap((repair) => narrow(finding, repair)),
  }));
  return { findings: narrowed, heldBack };
}
