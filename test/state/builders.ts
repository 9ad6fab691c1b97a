import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { fixture } from '../support/files.js';

export const load = (path) => readFileSync(fixture(path));
export const json = (value, indent = 2) => Buffer.from(JSON.stringify(value, null, indent));
export const withoutLines = (resources) => resources.map((each) => ({ ...each, stateLine: undefined }));

export function refusal(action) {
  try {
    action();
  } catch (error) {
    return { code: error.code, message: error.message };
  }
  throw new Error('Nothing was refused.');
}

export const SCHEDULE = {
  autoscaling_group_name: 'web',
  recurrence: '0 9 * * *',
  scheduled_action_name: 'up',
};

export function terraformState(attributes, { type = 'aws_autoscaling_schedule', ...instance } = {}) {
  const resource = { mode: 'managed', type, name: 'up', instances: [{ attributes, ...instance }] };
  return { version: 4, serial: 9, lineage: 'one', resources: [resource] };
}

export const URN = 'urn:pulumi:dev::shop::aws:autoscaling/schedule:Schedule::up';
export const OUTPUTS = { autoscalingGroupName: 'web', recurrence: '0 9 * * *', scheduledActionName: 'up' };
export const secret = (content) => ({
  '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270',
  ...content,
});

export function pulumiState(resource, ...others) {
  const schedule = { urn: URN, type: 'aws:autoscaling/schedule:Schedule', outputs: OUTPUTS, ...resource };
  return { version: 3, deployment: { manifest: {}, resources: [...others, schedule] } };
}

const utf16 = (text) => Buffer.from(text, 'utf16le');
const fromUtf16 = (bytes) => bytes.toString('utf16le');

/** The ways in which users save a file, each with its way back to text. */
export const ENCODINGS = {
  'UTF-8': [(text) => Buffer.from(text), String],
  'UTF-8 with a BOM': [(text) => Buffer.from(`\ufeff${text}`), (bytes) => String(bytes).slice(1)],
  'UTF-16 LE': [utf16, fromUtf16],
  'UTF-16 LE with a BOM': [(text) => utf16(`\ufeff${text}`), (bytes) => fromUtf16(bytes).slice(1)],
  'UTF-16 BE': [(text) => utf16(text).swap16(), (bytes) => fromUtf16(Buffer.from(bytes).swap16())],
  'UTF-16 BE with a BOM': [
    (text) => utf16(`\ufeff${text}`).swap16(),
    (bytes) => fromUtf16(Buffer.from(bytes).swap16()).slice(1),
  ],
  gzip: [(text) => gzipSync(text), (bytes) => String(gunzipSync(bytes))],
};

export function reverseKeys(value) {
  if (Array.isArray(value)) return value.map(reverseKeys);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .map(([key, item]) => [key, reverseKeys(item)])
      .reverse(),
  );
}

export const FUZZ = {
  numRuns: Number(process.env.FUZZ_RUNS ?? 300),
  seed: Number(process.env.FUZZ_SEED ?? 1),
};
