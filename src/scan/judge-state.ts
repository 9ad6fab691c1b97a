import type { WrittenTo } from '../journal/applied.js';
import { isAction } from '../kinds/index.js';
import { UNKNOWN } from '../kinds/live-data.js';
import { unique } from '../model/collections.js';
import type { ErrorCode, Problem } from '../model/errors.js';
import type { Finding } from '../model/finding.js';
import { sha256 } from '../model/hash.js';
import type { Place, Resource } from '../model/resource.js';
import type { Notice, StateReport } from '../model/results.js';
import type { Subject } from '../model/subject.js';
import { compareText, count } from '../model/text.js';
import { indexFleet, type Fleet } from '../rules/fleet.js';
import { judge } from '../rules/judge.js';
import type { RuleContext, Rule } from '../rules/rule.js';
import { declaredInProgram } from '../schedule/owed.js';
import type { KnownState } from './add-context.js';
import type { Comparison } from './compare.js';
import { editSelector, fixCommands, type SelectEdit } from './fix-command.js';
import type { ScanOptions } from './options.js';
import { selectsAddress } from './select.js';

function isStateless({ location, failure }: KnownState): boolean {
  return location.type === 'configuration' || failure !== undefined;
}

interface Examined extends Comparison {
  readonly resource: Resource;
  readonly subject: Subject;
}

/** A state's resources and, in a plan, the actions that it destroys. */
export function judgedIn({ resources, state: { prior } }: KnownState): readonly Resource[] {
  return prior ? [...resources, ...prior.filter((one) => one.isDeleted && isAction(one))] : resources;
}

/** Resources in order, each as the rules will see it. */
function examine(
  known: KnownState,
  resources: readonly Resource[],
  comparisons: ReadonlyMap<Resource, Comparison>,
  writtenTo: WrittenTo,
): Examined[] {
  return resources
    .toSorted((left, right) => compareText(left.address, right.address))
    .map((resource) => {
      const { seen, problem } = comparisons.get(resource) ?? {};
      // A leading spread would give each subject a hidden class of its own, which slows every rule.
      const subject = {
        source: known.source,
        live: UNKNOWN,
        parent: UNKNOWN,
        readAt: null,
        ...resource,
        ...seen,
        ...(isStateless(known) && { isStateless: true }),
      } as Subject;
      const written = writtenTo(subject);
      if (!written) return { resource, subject, problem };
      const declared = declaredInProgram(subject, written);
      return { resource, subject: { ...subject, written, declared }, problem };
    });
}

interface Judging {
  readonly rules: readonly Rule[];
  readonly context: RuleContext;
  readonly options: ScanOptions;
  readonly selectEdit: SelectEdit;
  /** Whether schedfix itself has taken a resource out of its source. */
  readonly isMeantToGo: (subject: Subject) => boolean;
}

/** The findings on the selected resources of one state, and the report of how fully it was judged. */
function judgeState(
  known: KnownState,
  examined: readonly Examined[],
  { rules, context, options, selectEdit, isMeantToGo }: Judging,
): { findings: Finding[]; report: StateReport } {
  const isSelected = ({ address }: { address?: string }): boolean => selectsAddress(options, address);
  // A renamed action is judged under its old address, and selected under either.
  const namesakesOf = (subject: Subject): readonly Subject[] =>
    subject.isDeleted && isAction(subject)
      ? context.fleet.forecastOf(subject).memberFor(subject).subjects
      : [];
  const judged = examined.filter(
    ({ subject }) => isSelected(subject) || namesakesOf(subject).some(isSelected),
  );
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
  return { findings, report: stateReport(known, subjects, problems, isMeantToGo) };
}

interface JudgedFleet {
  readonly fleet: Fleet;
  readonly states: readonly { readonly known: KnownState; readonly subjects: Subject[] }[];
  readonly findings: Finding[];
  readonly reports: StateReport[];
}

/** Judges the states that `isOwn` picks, such as one shard's. Rules can still look up the resources of the others. */
export function judgeFleet(
  knownStates: readonly KnownState[],
  comparisons: ReadonlyMap<Resource, Comparison>,
  {
    rules,
    now,
    expectations,
    options,
    writtenTo,
    isMeantToGo,
  }: Pick<Judging, 'rules' | 'options' | 'isMeantToGo'> &
    Omit<RuleContext, 'fleet'> & { writtenTo: WrittenTo },
  isOwn: (known: KnownState) => boolean,
): JudgedFleet {
  const states = knownStates.map((known) => {
    const { resources, state } = known;
    const present = examine(known, resources, comparisons, writtenTo);
    const subjects = present.map(({ subject }) => subject);
    const prior = placedAs(subjects, examine(known, state.prior ?? [], comparisons, writtenTo));
    const deleted = prior.filter(({ subject }) => subject.isDeleted && isAction(subject));
    return { known, subjects, prior, examined: [...present, ...deleted] };
  });
  const fleet = indexFleet(
    states.flatMap(({ subjects }) => subjects),
    now,
    states.flatMap(({ prior }) => prior.map(({ subject }) => subject)),
  );
  const judging = {
    rules,
    context: { now, fleet, expectations },
    options,
    selectEdit: editSelector(knownStates),
    isMeantToGo,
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

/** What a plan displaces takes the place that was worked out for its successor, unless the plan moves it to another region. */
function placedAs(successors: readonly Subject[], prior: readonly Examined[]): Examined[] {
  if (prior.length === 0) return [];
  const byAddress = new Map(successors.map((subject) => [subject.address, subject]));
  return prior.map((examined) => {
    const { subject } = examined;
    const { place, accountAssumed } = byAddress.get(subject.address) ?? subject;
    const isElsewhere = (subject.place.region ?? place.region) !== place.region;
    return isElsewhere ? examined : { ...examined, subject: { ...subject, place, accountAssumed } };
  });
}

/**
 * A lineage names a state wherever it is checked out. The place tells apart states that began as copies;
 * it must be the one in state, which does not depend on the credentials at hand. Baselines store the result.
 */
function fingerprint(
  { rule, source, address, field, about }: Pick<Finding, 'rule' | 'source' | 'address' | 'field' | 'about'>,
  lineage: string | null,
  { account, region }: Place,
): string {
  const parts = [rule, lineage ?? source, account, region, address, field];
  return sha256(JSON.stringify(about === undefined ? parts : [...parts, about])).slice(0, 32);
}

const CURED_BY_OFFLINE: readonly ErrorCode[] = [
  'no-credentials',
  'expired-credentials',
  'access-denied',
  'account-mismatch',
  'aws-unreachable',
  'no-region',
];

const OMITS_UNCHANGED: Notice = {
  message:
    'This preview leaves out what does not change. Make it with --show-sames, so that a change is judged beside the other schedules.',
};

export function notCompared({ code, message }: Problem, address: string): Problem {
  const offer = CURED_BY_OFFLINE.includes(code) ? ' Or use --offline to judge without AWS.' : '';
  return { code, message: `Not compared with AWS. ${message}${offer}`, address };
}

function noticesOn(judged: readonly Subject[], isMeantToGo: Judging['isMeantToGo']): Notice[] {
  const assumed = unique(
    judged.filter(({ accountAssumed }) => accountAssumed).map(({ place }) => place.account),
  );
  const untouched = judged.filter(({ planned }) => planned === 'none').length;
  const removed = judged.filter(
    (subject) => subject.isRemoved && !subject.handover && !subject.isDeleted && !isMeantToGo(subject),
  ).length;
  const handedOver = judged.filter(({ handover }) => handover).length;
  return [
    ...(removed > 0
      ? [
          `The configuration no longer has ${count(removed, 'resource')} of this state. If that is not meant, check --config-dir and the variables.`,
        ]
      : []),
    ...(handedOver > 0
      ? [
          `A removed block hands over ${count(handedOver, 'resource')} of this state, so no repair or migration writes there.`,
        ]
      : []),
    ...assumed.map(
      (account) =>
        `Resources without an ARN were assumed to be in account ${String(account)}. Pass --account to confirm it.`,
    ),
    ...(untouched > 0
      ? [
          `This is a pre-apply check: it passes over ${count(untouched, 'resource')} that the plan leaves alone. Scan the state for those.`,
        ]
      : []),
  ].map((message) => ({ message }));
}

function stateReport(
  known: KnownState,
  judged: readonly Subject[],
  problems: readonly Problem[],
  isMeantToGo: Judging['isMeantToGo'],
): StateReport {
  const notices = [
    ...known.notices,
    ...noticesOn(judged, isMeantToGo),
    ...(known.state.omitsUnchanged ? [OMITS_UNCHANGED] : []),
  ];
  return {
    source: known.source,
    ...(known.failure
      ? { status: 'error', error: known.failure }
      : { status: problems.length > 0 ? 'incomplete' : 'ok', format: known.state.format }),
    ...(isStateless(known) && { configurationOnly: true }),
    resources:
      new Set(judged.filter(({ planned }) => planned !== 'none').map(({ address }) => address)).size +
      (known.idle ?? 0),
    ...(problems.length > 0 && { problems }),
    ...(notices.length > 0 && { notices }),
  };
}
