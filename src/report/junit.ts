import { isAtLeast, type Finding, type Severity } from '../model/finding.js';
import type { Notice, ScanResult, StateReport } from '../model/results.js';
import { printable } from '../model/text.js';
import { formatPosition, gapsOf } from './caveats.js';
import { findingDetails } from './finding-details.js';

type Attributes = Readonly<Record<string, string | number | undefined>>;

interface Case {
  readonly name: string;
  readonly attributes?: Attributes;
  readonly fault?: { readonly element: 'failure' | 'error'; readonly type: string; readonly message: string };
  readonly lines: readonly string[];
}

interface Suite {
  readonly name: string;
  readonly cases: readonly Case[];
}

/** A suite for each state. A finding below `failOn` is a passing case, with its text as output. */
export function renderJunit(result: ScanResult, failOn: Severity | 'never'): string {
  const cases = new Map(result.states.map((state) => [state.source, gapCases(state)]));
  for (const finding of result.findings) {
    const ofState = cases.get(finding.source) ?? [];
    ofState.push(findingCase(finding, failOn));
    cases.set(finding.source, ofState);
  }
  for (const { source, notices = [] } of result.states) {
    const ofState = cases.get(source) ?? [];
    if (ofState.length === 0) ofState.push({ name: 'no findings', lines: [] });
    ofState.push(...noticeCases(notices));
  }

  const suites: Suite[] = [...cases].map(([name, ofState]) => ({ name, cases: ofState }));
  if (result.notices.length > 0) suites.push({ name: 'schedfix', cases: noticeCases(result.notices) });
  const totals = { name: 'schedfix', ...tally(suites.flatMap((suite) => suite.cases)) };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(totals)}>`,
    ...suites.flatMap(suiteLines),
    '</testsuites>\n',
  ].join('\n');
}

function gapCases(state: StateReport): Case[] {
  return gapsOf(state).map(({ code, message }) => ({
    name: `not checked: ${code}`,
    fault: { element: 'error', type: code, message },
    lines: [message],
  }));
}

function findingCase(finding: Finding, failOn: Severity | 'never'): Case {
  const { rule, severity, address, message, consequence, position } = finding;
  const fails = failOn !== 'never' && isAtLeast(severity, failOn);
  return {
    name: `${rule}: ${address}`,
    attributes: { file: position?.file, line: position?.line },
    ...(fails && { fault: { element: 'failure', type: severity, message } }),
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

function tally(cases: readonly Case[]): Attributes {
  const amount = (element: string): number => cases.filter(({ fault }) => fault?.element === element).length;
  return { tests: cases.length, failures: amount('failure'), errors: amount('error') };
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
  return `<${element}${attributes({ type: fault?.type, message: fault?.message })}>${text}</${element}>`;
}

function attributes(values: Attributes): string {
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
