import { UNKNOWN } from '../kinds/live-data.js';
import type { Finding } from '../model/finding.js';
import type { Resource } from '../model/resource.js';
import type { StateReport } from '../model/results.js';
import type { Subject } from '../model/subject.js';
import { compareText } from '../model/text.js';
import { judge } from '../rules/judge.js';
import type { Context, Rule } from '../rules/rule.js';
import type { KnownState } from './add-context.js';
import type { Comparison } from './compare.js';
import { fingerprint } from './fingerprint.js';
import { fixCommands } from './fix-command.js';
import type { ScanOptions } from './options.js';
import { selectsAddress } from './select.js';
import { notCompared, stateReport } from './state-report.js';

interface Examined extends Comparison {
  readonly resource: Resource;
  readonly subject: Subject;
}

/** A state's resources in order, each as the rules will see it. */
export function examine(
  { source, resources }: KnownState,
  comparisons: ReadonlyMap<Resource, Comparison>,
): Examined[] {
  return resources
    .toSorted((left, right) => compareText(left.address, right.address))
    .map((resource) => {
      const { seen, problem } = comparisons.get(resource) ?? {};
      // A leading spread would give each subject a hidden class of its own, which slows every rule.
      const subject = {
        source,
        live: UNKNOWN,
        parent: UNKNOWN,
        readAt: null,
        ...resource,
        ...seen,
      } as Subject;
      return { resource, subject, problem };
    });
}

interface Judging {
  readonly rules: readonly Rule[];
  readonly context: Context;
  readonly options: ScanOptions;
}

/** The findings on the selected resources of one state, and the report of how fully it was judged. */
export function judgeState(
  known: KnownState,
  examined: readonly Examined[],
  { rules, context, options }: Judging,
): { findings: Finding[]; report: StateReport } {
  const isSelected = ({ address }: { address?: string }): boolean => selectsAddress(options, address);
  const judged = examined.filter(({ subject }) => isSelected(subject));
  const commandFor = fixCommands(known, context.fleet, options);
  const findings: Finding[] = [];
  const problems = known.problems.filter(isSelected);
  for (const { resource, subject, problem } of judged) {
    if (problem) problems.push(notCompared(problem, subject.address));
    for (const found of judge(subject, rules, context)) {
      const command = commandFor(found, subject);
      const mark = { fingerprint: fingerprint(found, known.state.lineage, resource.place) };
      findings.push(Object.assign(found, command && { command }, mark));
    }
  }
  const subjects = judged.map(({ subject }) => subject);
  return { findings, report: stateReport(known, subjects, problems) };
}
