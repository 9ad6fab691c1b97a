import { UNKNOWN } from '../aws/live-data.js';
import { groupBy } from '../model/collections.js';
import type { Finding } from '../model/finding.js';
import type { Resource } from '../model/resource.js';
import type { ScanResult, StateReport } from '../model/results.js';
import type { LiveMode, ScannedState } from '../model/scanned.js';
import type { Subject } from '../model/subject.js';
import { compareText } from '../model/text.js';
import { indexFleet, type Fleet } from '../rules/fleet.js';
import { judge } from '../rules/judge.js';
import { readBaseline } from '../settings/baseline.js';
import { addContext, type KnownState } from './add-context.js';
import { checkScanOptions, instantOf } from './check-options.js';
import { compare, type Comparison } from './compare.js';
import { openEnvironment } from './environment.js';
import { fingerprint } from './fingerprint.js';
import { fixCommands } from './fix-command.js';
import { awsSource, recordedSource } from './live-source.js';
import type { ScanOptions } from './options.js';
import { readFleet } from './read-fleet.js';
import { selectFindings, selectRules, selectsAddress } from './select.js';
import { notCompared, stateReport } from './state-report.js';

/** A scan's result, with the evidence that the planner and the timeline go on from. */
export interface Survey {
  readonly result: ScanResult;
  readonly states: readonly ScannedState[];
  readonly liveMode: LiveMode;
  readonly fleet: Fleet;
}

interface Examined extends Comparison {
  readonly resource: Resource;
  readonly subject: Subject;
}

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

/** The phases of a scan, in order: read, add declared values, compare with AWS, judge, select. */
export async function survey(options: ScanOptions, { pin = false } = {}): Promise<Survey> {
  checkScanOptions(options);
  const now = instantOf(options.now);
  const env = await openEnvironment(options, options.signal);
  const { settings } = env;
  const baseline =
    options.baseline === undefined ? { findings: [] } : await readBaseline(options.baseline, env.cwd);
  const liveMode = options.offline ? 'offline' : options.liveFrom?.length ? 'recording' : 'aws';
  const source =
    liveMode === 'recording' ? await recordedSource(options, env, now) : awsSource(options, env, now);

  const read = await readFleet(options, env, pin);
  const { states, notices } = await addContext(
    read.filter((entry) => 'state' in entry),
    options,
    env,
  );

  const isSelected = ({ address }: { address?: string }): boolean => selectsAddress(options, address);
  const selected = states.flatMap(({ resources }) => resources.filter(isSelected));
  const comparisons =
    liveMode === 'offline'
      ? new Map<Resource, Comparison>()
      : await compare(selected, source, options, env.concurrency);
  const fleet = states.map((known) => ({ known, examined: examine(known, comparisons) }));

  const rules = selectRules(options, settings);
  const context = {
    now,
    fleet: indexFleet(fleet.flatMap(({ examined }) => examined.map(({ subject }) => subject))),
  };
  const findings: Finding[] = [];
  const reports: StateReport[] = read.flatMap((entry) =>
    'error' in entry ? [{ source: entry.source, status: 'error', error: entry.error }] : [],
  );
  for (const { known, examined } of fleet) {
    const judged = examined.filter(({ subject }) => isSelected(subject));
    const commandFor = fixCommands(known, context.fleet, options);
    for (const { resource, subject } of judged) {
      for (const found of judge(subject, rules, context)) {
        const command = commandFor(found, subject);
        const mark = { fingerprint: fingerprint(found, known.state.lineage, resource.place) };
        findings.push(Object.assign(found, command && { command }, mark));
      }
    }
    const uncompared = judged.flatMap(({ subject, problem }) =>
      problem ? [notCompared(problem, subject.address)] : [],
    );
    reports.push(
      stateReport(
        known,
        judged.map(({ subject }) => subject),
        [...known.problems.filter(isSelected), ...uncompared],
      ),
    );
  }

  if (options.addresses?.length && selected.length === 0 && !options.shard)
    notices.push({ message: 'No resource matches --address.' });
  const isComplete = reports.every(({ status }) => status === 'ok');
  const kept = selectFindings(findings, { options, settings, baseline, now, isComplete });
  const keptBySource = groupBy(kept.findings, (finding) => finding.source);
  return {
    liveMode,
    fleet: context.fleet,
    result: {
      schemaVersion: 1,
      now,
      states: reports.sort((left, right) => compareText(left.source, right.source)),
      ...kept,
      notices: [...notices, ...kept.notices],
    },
    states: fleet.map(({ known: { source, location, hash, state }, examined }) => ({
      source,
      location,
      hash,
      format: state.format,
      tool: state.tool,
      readOnly: state.readOnly,
      subjects: examined.map(({ subject }) => subject),
      findings: keptBySource.get(source) ?? [],
    })),
  };
}
