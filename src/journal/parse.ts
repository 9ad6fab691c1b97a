import { z } from 'zod';
import { parseDocument } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import { awsStep, editStep, location } from '../plan/schema.js';
import { backup, change } from '../steps/schema-parts.js';
import type { Header, Journal, JournalRecord } from './records.js';

const text = z.string();
const source = text;
const edits = z.array(change.extend({ address: text, original: text.nullable().optional() }));

const header: z.ZodType<Header> = z.object({
  format: z.literal('schedfix-journal'),
  version: z.literal([1, 2, 3]),
  command: z.enum(['apply', 'rollback']),
  startedAt: z.iso.datetime(),
  host: text,
  pid: z.number().int().positive(),
  cwd: text,
  cwdFromData: text.nullable(),
  claim: z
    .object({
      id: text,
      seconds: z.number().positive(),
      machine: text.nullable(),
      shard: z.object({ index: z.number(), count: z.number() }).nullable(),
    })
    .optional(),
});

const record: z.ZodType<JournalRecord> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('lock'), source, location, id: text }),
  z.object({ type: z.literal('unlock'), source, id: text }),
  z.object({ type: z.literal('aws-write'), source, step: awsStep }),
  z.object({
    type: z.literal('state-write'),
    source,
    location,
    lineage: text.nullable(),
    edits,
    undo: edits,
    removed: z.array(text).optional(),
    restored: z.array(text).optional(),
    excerpts: backup.optional(),
    beforeHash: text,
    afterHash: text,
    backup: backup.nullable(),
    versionId: text.optional(),
  }),
  z.object({
    type: z.literal('configuration-write'),
    source,
    steps: z.array(editStep),
    backup: backup.nullable(),
    cuts: backup.optional(),
    reversal: z
      .object({ hash: text, replacements: z.array(z.object({ start: z.number(), end: z.number(), text })) })
      .optional(),
  }),
  z.object({
    type: z.literal('pulumi-write'),
    source,
    operation: z.enum(['refresh', 'update']),
    location,
    lineage: text.nullable(),
    urns: z.array(text),
    undo: edits,
    backup,
  }),
  z.object({ type: z.literal('pulumi-outcome'), source, hash: text, undo: edits }),
  z.object({ type: z.enum(['withdrawn', 'proved', 'applied', 'rolled-back']), source }),
  z.object({ type: z.literal('inspected'), source, write: text }),
  z.object({ type: z.literal('failed'), source, code: text }),
  z.object({ type: z.literal('end'), takenOver: z.literal(true).optional() }),
]);

const REMEDY =
  'Restore the data folder as schedfix wrote it. The backups beside the journal are plain copies of the states.';

function parseRecord(name: string, line: string, number: number): JournalRecord {
  try {
    return record.parse(JSON.parse(line));
  } catch {
    throw new SchedfixError('invalid-journal', `${name} is damaged at line ${number}. ${REMEDY}`);
  }
}

/** `null` for a journal that was cut off before its header was whole. */
export function parseJournal(name: string, content: string): Omit<Journal, 'name'> | null {
  // A last line without its newline was never synced, so the write that it announces never began.
  const [first, ...lines] = content.split('\n').slice(0, -1);
  if (first === undefined) return null;
  return {
    header: parseDocument(first, {
      name,
      format: 'schedfix-journal',
      version: 3,
      code: 'invalid-journal',
      schema: header,
      remedy: REMEDY,
    }),
    records: lines.map((line, index) => parseRecord(name, line, index + 2)),
  };
}
