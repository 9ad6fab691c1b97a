import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Position } from '../model/block.js';
import type { Finding, RuleId, Severity } from '../model/finding.js';
import { isComplete, type ScanResult } from '../model/results.js';
import { count, printable } from '../model/text.js';
import { claimOf } from '../stores/registry.js';
import { firstFew, gapsOf, gapText, noticesOf, placeOf, type SourcedNotice } from './caveats.js';
import { coverageLines, lineText } from './coverage.js';
import { findingDetails, placeToEdit, worstFirst } from './findings.js';
import { renderJson } from './json.js';
import { hiddenClauses } from './left-out.js';

interface RuleDescription {
  readonly id: RuleId;
  readonly title: string;
  readonly severity: Severity;
  /** Markdown. */
  readonly help: string;
}

type FromRoot = (path: string) => string;

interface SarifTool {
  readonly version: string;
  readonly rules: readonly RuleDescription[];
  /** Spells a path from the root of its repository, where a code host looks for it. */
  readonly fromRoot?: FromRoot;
}

const LEVELS: Record<Severity, string> = { error: 'error', warning: 'warning', info: 'note' };
/** GitHub rejects a whole upload that has more results. */
const MAX_RESULTS = 25_000;

/** A scan as SARIF 2.1.0, within what GitHub code scanning accepts. */
export function renderSarif(result: ScanResult, { version, rules, fromRoot = String }: SarifTool): string {
  const { findings } = result;
  const kept = findings.length > MAX_RESULTS ? worstFirst(findings).slice(0, MAX_RESULTS) : findings;
  const run = {
    tool: { driver: { name: 'schedfix', version, rules: rules.map(toDescriptor) } },
    invocations: [
      {
        // Otherwise a consumer would take the findings of a state that was not read for fixed.
        executionSuccessful: isComplete(result),
        toolExecutionNotifications: [
          ...notifications(result, fromRoot),
          ...leftOut(findings.length - kept.length),
        ],
      },
    ],
    results: kept.map((finding) => toResult(finding, rules, fromRoot)),
    properties: { now: result.now, suppressed: result.suppressed, coverage: result.coverage },
  };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return renderJson(log);
}

function toDescriptor({ id, title, severity, help }: RuleDescription): object {
  return {
    id,
    shortDescription: { text: title },
    fullDescription: { text: title },
    help: { text: help, markdown: help },
    defaultConfiguration: { level: LEVELS[severity] },
  };
}

function toResult(finding: Finding, rules: readonly RuleDescription[], fromRoot: FromRoot): object {
  const { rule, source, address, fingerprint } = finding;
  const stateLine = claimOf(source) ? undefined : finding.stateLine;
  return {
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level: LEVELS[finding.severity],
    message: toMessage([
      `${address} in ${source}: ${finding.message}`,
      finding.consequence,
      ...findingDetails(finding, { prose: String, literal: String }),
    ]),
    locations: [
      {
        ...toLocation(placeToEdit(finding) ?? { file: source, line: stateLine ?? 1 }, fromRoot),
        logicalLocations: [{ fullyQualifiedName: printable(address), kind: 'resource' }],
      },
    ],
    // GitHub reads only the first fingerprint. Its default, a hash of the line, would merge the instances of one block.
    partialFingerprints: { primaryLocationLineHash: fingerprint, 'schedfix/v1': fingerprint },
    properties: { source: printable(source), account: finding.account, region: finding.region },
  };
}

function notifications(result: ScanResult, fromRoot: FromRoot): object[] {
  const gaps = gapsOf(result.states).map((gap) => ({
    level: 'error',
    descriptor: { id: gap.code },
    message: toMessage([`${firstFew(gap.sources)}: ${gapText(gap)}`]),
    locations: gap.sources.map((file) => toLocation({ file, line: 1 }, fromRoot)),
  }));
  const hidden = hiddenClauses(result).map((clause): SourcedNotice => ({ message: `${clause}.` }));
  const notices = [...hidden, ...noticesOf(result)].map((notice) => {
    const place = placeOf(notice);
    return {
      level: 'note',
      message: toMessage([place === undefined ? notice.message : `${place}: ${notice.message}`]),
      ...(notice.position && { locations: [toLocation(notice.position, fromRoot)] }),
    };
  });
  const coverage = coverageLines(result.coverage).map((line) => ({
    level: result.coverage.strict ? 'error' : 'warning',
    descriptor: { id: line.label },
    message: toMessage([lineText(line)]),
  }));
  return [...gaps, ...coverage, ...notices];
}

function leftOut(amount: number): object[] {
  const text =
    `This report leaves out the ${count(amount, 'least severe finding')}, since GitHub accepts ${count(MAX_RESULTS, 'result')} at most. ` +
    'Split the scan with --shard, or see them all with --format json.';
  return amount > 0 ? [{ level: 'warning', message: toMessage([text]) }] : [];
}

/** In SARIF's plain text, brackets make links and braces make placeholders. */
function toMessage(lines: readonly string[]): { text: string } {
  const text = lines.map(printable).join('\n');
  return { text: text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}

/** Makes the path in a source relative to the repository's root, also in `PREFIX:DIR#NAME`. `pulumi-inline:` has no path. */
function rooted(file: string, fromRoot: FromRoot): string {
  const claim = claimOf(file);
  if (!claim) return file === '-' ? file : fromRoot(file);
  if (!claim.names || claim.prefix === 'pulumi-inline:') return file;
  return (
    claim.prefix +
    file.slice(claim.prefix.length).replace(/^[^#]*/, (dir) => fromRoot(dir).replaceAll(sep, '/'))
  );
}

function toLocation({ file, line }: Position, fromRoot: FromRoot): object {
  const uri = toUri(rooted(file, fromRoot));
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } };
}

/** GitHub refuses a whole upload over one URI that is no file's, so `s3://a/b` becomes the path `s3/a/b`. */
function toUri(source: string): string {
  if (isAbsolute(source)) return pathToFileURL(source).href.replace(/[[\]^|]/g, encodeURIComponent);
  const segments = claimOf(source)
    ? source
        .replace(':', '/')
        .split('/')
        .filter((segment) => !/^\.{0,2}$/.test(segment))
    : source.replaceAll(sep, '/').split('/');
  // The round trip through UTF-8 replaces a lone surrogate, on which encodeURIComponent throws.
  return segments.map((segment) => encodeURIComponent(Buffer.from(segment).toString())).join('/');
}
