import { formatPosition } from '../model/block.js';
import { groupBy } from '../model/collections.js';
import type { Coverage } from '../model/coverage.js';
import type { Finding } from '../model/finding.js';
import type { Notice, ScanResult } from '../model/results.js';
import { printable } from '../model/text.js';
import { firstFew, gapsOf, gapText, type Gap } from './caveats.js';
import { coverageLines, coverageText, lineText } from './coverage.js';
import { fails, findingDetails, placeToEdit, type FailOn } from './findings.js';
import { hiddenClauses, leftOutClauses } from './left-out.js';

type XmlAttributes = Readonly<Record<string, string | number | undefined>>;

interface Case {
  readonly name: string;
  readonly attributes?: XmlAttributes;
  readonly fault?: {
    readonly element: 'failure' | 'error' | 'skipped';
    readonly type: string;
    readonly message: string;
  };
  readonly lines: readonly string[];
}

interface Suite {
  readonly name: string;
  readonly cases: readonly Case[];
}

/**
 * A suite for each state. A finding below `failOn` is a passing case, with its text as output.
 * A cause that several states share is one error, in the suite of the first.
 */
export function renderJunit(result: ScanResult, failOn: FailOn): string {
  const findingsOf = groupBy(result.findings, ({ source }) => source);
  const gapsIn = groupBy(gapsOf(result.states), ({ sources }) => sources[0]);
  const isPartial = leftOutClauses({ ...result, states: [] }).length > 0;
  const suites = result.states.flatMap(({ source, status, notices = [] }): Suite[] => {
    const findings = (findingsOf.get(source) ?? []).map((finding) => findingCase(finding, failOn));
    const faults = [...(gapsIn.get(source) ?? []).map(gapCase), ...findings];
    const verdicts =
      faults.length === 0 && status === 'ok'
        ? [{ name: isPartial ? 'no findings in what was seen and selected' : 'no findings', lines: [] }]
        : faults;
    const cases = [...verdicts, ...noticeCases(notices)];
    return cases.length > 0 ? [{ name: source, cases }] : [];
  });
  if (result.notices.length > 0) suites.push({ name: 'schedfix', cases: noticeCases(result.notices) });
  suites.push({ name: 'coverage', cases: [...coverageCases(result.coverage), ...hiddenCases(result)] });
  const totals = { name: 'schedfix', ...tally(suites.flatMap((suite) => suite.cases)) };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(totals)}>`,
    ...suites.flatMap(suiteLines),
    '</testsuites>\n',
  ].join('\n');
}

function gapCase(gap: Gap): Case {
  const { code, sources } = gap;
  const message = sources.length > 1 ? `${firstFew(sources)}: ${gapText(gap)}` : gapText(gap);
  return {
    name: `not checked: ${code}`,
    fault: { element: 'error', type: code, message },
    lines: sources.length > 1 ? [gapText(gap), ...sources] : [message],
  };
}

function hiddenCases(result: ScanResult): Case[] {
  return hiddenClauses(result).map((message) => ({
    name: message,
    fault: { element: 'skipped', type: 'hidden', message },
    lines: [message],
  }));
}

/** A blind spot is a skipped case, since it neither passed nor failed. Under `--strict` it is an error. */
function coverageCases(coverage: Coverage): Case[] {
  const element = coverage.strict ? 'error' : 'skipped';
  const spots = coverageLines(coverage).map((line): Case => ({
    name: `not seen: ${line.label}`,
    fault: { element, type: line.label, message: lineText(line) },
    lines: [lineText(line)],
  }));
  return [{ name: 'summary', lines: [coverageText(coverage)] }, ...spots];
}

function findingCase(finding: Finding, failOn: FailOn): Case {
  const { rule, severity, address, message, consequence } = finding;
  const position = placeToEdit(finding);
  return {
    name: `${rule}: ${address}`,
    attributes: { file: position?.file, line: position?.line },
    ...(fails(finding, failOn) && { fault: { element: 'failure', type: severity, message } }),
    lines: [
      `${severity}: ${message}`,
      consequence,
      ...findingDetails(finding, { prose: String, literal: String }),
    ],
  };
}

function noticeCases(notices: readonly Notice[]): Case[] {
  const lines = notices.map(({ message, position }) =>
    position ? `${formatPosition(position)}: ${message}` : message,
  );
  return lines.length === 0 ? [] : [{ name: 'notices', lines }];
}

function tally(cases: readonly Case[]): XmlAttributes {
  const amount = (element: string): number => cases.filter(({ fault }) => fault?.element === element).length;
  return {
    tests: cases.length,
    failures: amount('failure'),
    errors: amount('error'),
    skipped: amount('skipped') || undefined,
  };
}

function suiteLines({ name: suite, cases }: Suite): string[] {
  // Viewers keep one case of each name, and would hide the others.
  const uses = new Map<string, number>();
  const caseLines = cases.flatMap((testCase) => {
    const use = (uses.get(testCase.name) ?? 0) + 1;
    uses.set(testCase.name, use);
    const name = use === 1 ? testCase.name : `${testCase.name} (${use})`;
    const start = `    <testcase${attributes({ classname: suite, name, ...testCase.attributes })}`;
    if (testCase.lines.length === 0) return [`${start}/>`];
    return [`${start}>`, `      ${body(testCase)}`, '    </testcase>'];
  });
  return [`  <testsuite${attributes({ name: suite, ...tally(cases) })}>`, ...caseLines, '  </testsuite>'];
}

function body({ fault, lines }: Case): string {
  const element = fault?.element ?? 'system-out';
  const text = lines.map(escapeXml).join('\n');
  return `<${element}${attributes({ type: element === 'skipped' ? undefined : fault?.type, message: fault?.message })}>${text}</${element}>`;
}

function attributes(values: XmlAttributes): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? '' : ` ${name}="${escapeXml(String(value))}"`))
    .join('');
}

const ESCAPES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  // Like most control characters, these two have no spelling at all in XML 1.0.
  '\ufffe': '\\ufffe',
  '\uffff': '\\uffff',
};

function escapeXml(text: string): string {
  return printable(text).replace(/[&<>"\ufffe\uffff]/g, (char) => ESCAPES[char] ?? char);
}
