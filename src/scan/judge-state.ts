import { UNKNOWN } from '../kinds/live-data.js';
import type { Finding } from '../model/finding.js';
import type { Resource } from '../model/resource.js';
import type { StateReport } from '../model/results.js';
import type { Subject } from '../model/subject.js';
import { compareText } from '../model/text.js';
import { indexFleet, type Fleet } from '../rules/fleet.js';
import { judge } from '../rules/judge.js';
import type { Context, Rule } from '../rules/rule.js';
import type { KnownState } from './add-context.js';
import type { Comparison } from './compare.js';
import { displacedIn } from './displaced.js';
import { editSelector, type SelectEdit } from './edit-selection.js';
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
function examine(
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
  readonly selectEdit: SelectEdit;
}

/** The findings on the selected resources of one state, and the report of how fully it was judged. */
function judgeState(
  known: KnownState,
  examined: readonly Examined[],
  { rules, context, options, selectEdit }: Judging,
): { findings: Finding[]; report: StateReport } {
  const isSelected = ({ address }: { address?: string }): boolean => selectsAddress(options, address);
  const judged = examined.filter(({ subject }) => isSelected(subject));
  const commandFor = fixCommands(known, context.fleet, options, selectEdit);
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

interface JudgedFleet {
  readonly fleet: Fleet;
  readonly states: readonly { readonly known: KnownState; readonly subjects: Subject[] }[];
  readonly findings: Finding[];
  readonly reports: StateReport[];
}

/** Every state is evidence, and those that `isOwn` picks are judged. */
export function judgeFleet(
  knownStates: readonly KnownState[],
  comparisons: ReadonlyMap<Resource, Comparison>,
  { rules, now, expectations, options }: Pick<Judging, 'rules' | 'options'> & Omit<Context, 'fleet'>,
  isOwn: (known: KnownState) => boolean,
): JudgedFleet {
  const states = knownStates.map((known) => {
    const examined = examine(known, comparisons);
    return { known, examined, subjects: examined.map(({ subject }) => subject) };
  });
  const fleet = indexFleet(
    states.flatMap(({ subjects }) => subjects),
    now,
    states.flatMap(({ known, subjects }) => displacedIn(known, subjects)),
  );
  const judging = {
    rules,
    context: { now, fleet, expectations },
    options,
    selectEdit: editSelector(knownStates),
  };
  const verdicts = states
    .filter(({ known }) => isOwn(known))
    .map(({ known, examined }) => judgeState(known, examined, judging));
  return {
    fleet,
    states,
    findings: verdicts.flatMap(({ findings }) => findings),
    reports: verdicts.map(({ report }) => report),
  };
}
