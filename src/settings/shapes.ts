// The parts that the YAML files' schemas share. Every `error` completes a sentence that starts with the key's name.
import { z } from 'zod';
import { didYouMean } from '../model/text.js';
import { findZone } from '../schedule/zone.js';
import { ianaSpelling, zoneAdvice } from '../schedule/zone-advice.js';

export function unknown(noun: string, typed: unknown, known: readonly string[]): string {
  const advice = didYouMean(String(typed), known) || ` Use one of: ${known.join(', ')}.`;
  return `has an unknown ${noun}, "${String(typed)}".${advice}`;
}

export function mapping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const keys = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? unknown('key', issue.keys[0], keys)
        : `must be a mapping, with keys from: ${keys.join(', ')}.`,
  });
}

export function oneOf<const T extends readonly string[]>(
  noun: string,
  known: T,
): z.ZodEnum<{ [V in T[number]]: V }> {
  return z.enum(known, {
    error: ({ input }) =>
      typeof input === 'string' ? unknown(noun, input, known) : `must be one of: ${known.join(', ')}.`,
  });
}

export function text(expected: string, pattern = /\S/): z.ZodString {
  return z.string(`must be ${expected}.`).regex(pattern);
}

export function list<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item, 'must be a list: start each item with "- ".');
}

function globs(what: string): z.ZodOptional<z.ZodType<string | string[]>> {
  const glob = text('a glob');
  return z
    .union([glob, list(glob).min(1, 'must not be an empty list.')], 'must be a glob, or a list of globs.')
    .optional()
    .describe(`${what}. * matches any text.`);
}

const direction = oneOf('direction', ['up', 'down']);

export const selector = mapping({
  source: globs("The state's source, as scan prints it"),
  address: globs("The resource's address or URN"),
  account: globs("The account's 12 digits"),
  region: globs('The region'),
  kind: globs(
    'The kind of action, as list prints it. A step takes a scheduler-schedule or an event-rule only where this names it',
  ),
  name: globs("The action's name in AWS"),
  target: globs(
    "What the action resizes: a group's or a database's name, say, or a scalable target's resource id",
  ),
  zone: globs("The action's zone, with its aliases. UTC takes in an unset one"),
  direction: z
    .union([direction, list(direction).min(1, 'must not be an empty list.')], 'must be up or down.')
    .optional()
    .describe("Which way the action's runs move the sizes."),
  ended: z
    .boolean('must be true or false.')
    .optional()
    .describe("Whether the action's end has passed, or its only run."),
});

export const zoneName = text('the IANA name of a zone, such as Europe/Berlin')
  .overwrite(ianaSpelling)
  .refine((name) => findZone(name) !== null, {
    error: ({ input }) => `is no known zone.${zoneAdvice(String(input))}`,
  });
