// A Pulumi project on disk whose stacks are exports, passed off as stacks that the CLI read.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { planConfiguration } from '../../../src/plan/configuration-entries.js';
import { scanFleet } from '../../../src/scan/scan-fleet.js';
import { reversedEntry } from '../../../src/sources/edit.js';
import { makeSteps } from '../../../src/sources/make-steps.js';
import { draftValueEdits } from '../../../src/sources/pulumi/draft.js';
import { scratch } from '../../support/files.js';

export const [OPEN, CLOSE] = ['0 13 * * MON-FRI', '0 1 * * TUE-SAT'];

/** Wanted in place of values, where the action is to go. */
export const REMOVED = {};

/** A group's schedule as a stack holds it. `at` is its source position, such as `index.ts#5,3`. */
export function schedule(name: string, inputs: object, at?: string) {
  const all = { autoscalingGroupName: 'app', scheduledActionName: name, ...inputs };
  return resource('aws:autoscaling/schedule:Schedule', name, all, at);
}

export function resource(type: string, name: string, inputs: object, at?: string) {
  return { type, name, id: name, inputs, outputs: inputs, sourcePosition: at && `project:///${at}` };
}

/**
 * Drafts the `wanted` values, which are keyed by `name` or `stack/name`, and makes the edits in memory. Checks that each can be
 * taken back to the byte.
 */
export async function draft(
  files: Record<string, string | Buffer>,
  stacks: Record<string, readonly object[]>,
  wanted: Record<string, object>,
  { asExports = false } = {},
) {
  const cwd = scratch();
  const exports = Object.entries(stacks).map(([stack, own]) => {
    const resources = own.map(({ name, ...rest }) => ({
      urn: `urn:pulumi:${stack}::shop::${rest.type}::${name}`,
      ...rest,
    }));
    return [`${stack}.json`, JSON.stringify({ version: 3, deployment: { manifest: {}, resources } })];
  });
  const all = { 'Pulumi.yaml': 'name: shop\nruntime: nodejs\n', ...files, ...Object.fromEntries(exports) };
  for (const [name, content] of Object.entries(all)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  const fleetScan = await scanFleet(
    { cwd, targets: exports.map(([name]) => name), offline: true },
    { pin: true },
  );
  const states = fleetScan.states.map((state) => ({
    ...state,
    ...(!asExports && { location: { type: 'pulumi-cli', dir: '.', stack: state.source.slice(0, -5) } }),
  }));
  const intents = states
    .flatMap(({ subjects }) => subjects)
    .flatMap((subject) => {
      const name = subject.address.split('::').at(-1);
      const values = wanted[`${subject.source.slice(0, -5)}/${name}`] ?? wanted[name];
      const changes = Object.entries(values ?? {}).map(([field, to]) => ({
        field,
        from: subject.declared[field]?.value ?? null,
        to,
      }));
      if (values === REMOVED)
        return {
          subject,
          rule: null,
          target: 'configuration',
          summary: '',
          obstacles: [],
          changes,
          removes: true,
        };
      return values
        ? { subject, rule: null, target: 'configuration', summary: '', obstacles: [], changes }
        : [];
    });
  const groups = await draftValueEdits(intents, { ...fleetScan, states }, cwd);
  const { entries, heldBack } = planConfiguration(intents, groups, { writeConfig: true });
  const edited: Record<string, string> = {};
  for (const entry of entries) {
    const original = readFileSync(join(cwd, entry.source));
    const { content, made, lost, reversal } = await makeSteps(entry, original);
    expect(lost).toEqual([]);
    expect((await makeSteps(entry, content)).made).toEqual([]);
    const undone = await makeSteps(reversedEntry(entry.source, [{ steps: made, reversal }], entry), content);
    expect(undone.content.toString()).toBe(original.toString());
    edited[entry.source] = content.toString();
  }
  return { edited, entries, groups, reasons: [...new Set(heldBack.map(({ reason }) => reason))] };
}
