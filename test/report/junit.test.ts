import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { expect, test } from 'vitest';
import { printable } from '../../src/model/text.js';
import { renderJunit } from '../../src/report/junit.js';
import { AWKWARD, AWKWARD_SCAN, finding, MIXED, scanResult } from '../settings/findings.js';

function read(xml) {
  expect(XMLValidator.validate(xml)).toBe(true);
  const isArray = (name) => name === 'testsuite' || name === 'testcase';
  return new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '', isArray }).parse(xml).testsuites;
}

test('a state is a suite: clean ones pass, findings fail, unread ones are errors', () => {
  expect(renderJunit(MIXED, 'warning')).toMatchInlineSnapshot(`
    "<?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="schedfix" tests="8" failures="1" errors="2">
      <testsuite name="clean.tfstate" tests="1" failures="0" errors="0">
        <testcase classname="clean.tfstate" name="no findings in what was seen and selected"/>
      </testsuite>
      <testsuite name="old.tfstate" tests="1" failures="0" errors="1">
        <testcase classname="old.tfstate" name="not checked: truncated-state">
          <error type="truncated-state" message="It is cut short.">It is cut short.</error>
        </testcase>
      </testsuite>
      <testsuite name="prod/terraform.tfstate" tests="2" failures="1" errors="0">
        <testcase classname="prod/terraform.tfstate" name="stale-start-time: aws_autoscaling_schedule.night">
          <system-out>info: The stored start has passed.
    An apply without refresh will fail.
    startTime: stored 2026-12-10T22:00:00Z, live not compared
    Advice: Refresh first.</system-out>
        </testcase>
        <testcase classname="prod/terraform.tfstate" name="lost-end-time: aws_appautoscaling_scheduled_action.promo" file="prod/main.tf" line="12">
          <failure type="error" message="AWS has lost the end time.">error: AWS has lost the end time.
    It will never stop.
    endTime: stored 2030-02-24T16:59:59Z, live unset
    Repair: Put the end back.
    Run: schedfix repair prod/terraform.tfstate</failure>
        </testcase>
      </testsuite>
      <testsuite name="s3://bucket/shop.tfstate" tests="2" failures="0" errors="1">
        <testcase classname="s3://bucket/shop.tfstate" name="not checked: access-denied">
          <error type="access-denied" message="Denied. Affects x.a, x.b, x.c and 1 more.">Denied. Affects x.a, x.b, x.c and 1 more.</error>
        </testcase>
        <testcase classname="s3://bucket/shop.tfstate" name="notices">
          <system-out>shop/main.tf:3: This file does not parse.</system-out>
        </testcase>
      </testsuite>
      <testsuite name="schedfix" tests="1" failures="0" errors="0">
        <testcase classname="schedfix" name="notices">
          <system-out>An ignore has expired.</system-out>
        </testcase>
      </testsuite>
      <testsuite name="coverage" tests="1" failures="0" errors="0">
        <testcase classname="coverage" name="summary">
          <system-out>0 scheduled actions judged</system-out>
        </testcase>
      </testsuite>
    </testsuites>
    "
  `);
});

test.each([
  ['info', '2'],
  ['error', '1'],
  ['never', '0'],
])('failing on %s gives %s failures, and keeps the errors', (failOn, failures) => {
  expect(read(renderJunit(MIXED, failOn))).toMatchObject({ tests: '8', failures, errors: '2' });
});

test('cases of one suite have different names', () => {
  const [suite] = read(
    renderJunit(scanResult({ findings: [finding({ address: 'a' }), finding({ address: 'a' })] }), 'info'),
  ).testsuite;
  expect(suite.testcase.map(({ name }) => name)).toEqual(['lost-end-time: a', 'lost-end-time: a (2)']);
});

test('text from state stays text, in characters that XML 1.0 allows', () => {
  const xml = renderJunit(AWKWARD_SCAN, 'warning');
  const shown = printable(AWKWARD).replace('\uffff', '\\uffff');
  expect(xml).toMatch(/^[\n\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u);
  expect(read(xml).testsuite[0]).toMatchObject({
    name: shown,
    testcase: [
      { error: { message: `${shown} Affects ${shown}.` } },
      {
        name: `lost-end-time: ${shown}`,
        file: shown,
        failure: { message: shown, '#text': expect.stringContaining(`Run: ${shown}`) },
      },
      { 'system-out': shown },
    ],
  });
});
