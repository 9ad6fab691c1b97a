// Every store, in one table. Any layer may import this file: it does no I/O, and a store's code loads on use.
import { dirname } from 'node:path';
import type { z as Zod } from 'zod';
import type { Location, Target } from '../model/location.js';
import type { Search } from './discover/found.js';
import type { StoreContext, StoreParts } from './store.js';

/** What the writer may count on once it has asked a store to replace a state. */
export interface Promises {
  /** A write that is cut short leaves the old bytes or the new ones, and never a mix. */
  readonly atomic: boolean;
  /** It stores the very bytes that it is given. A tool rewrites them, so only reading back shows what it stored. */
  readonly verbatim: boolean;
  /** `state-changed` proves that nothing was stored. Not so where a write whose answer was lost is sent again. */
  readonly refusalIsFinal: boolean;
}

interface Registration<At extends Location> {
  /** What its targets start with. A target that no store claims is a path. */
  readonly prefixes?: readonly string[];
  /** Set where a target is `PREFIX:DIR#NAME`, to what the names are. */
  readonly names?: 'workspaces' | 'stacks';
  readonly search?: (target: Target, context: StoreContext) => Promise<Search>;
  /** Takes zod, so that a scan need not load it. */
  readonly schema: (z: typeof Zod) => Zod.ZodType<At> & Zod.ZodObject;
  readonly promises: Promises;
  /** The same for every spelling of one location, where there are several. `real` resolves a path's links. */
  readonly key?: (location: At, real: (path: string) => string) => string;
  /** Where the state's configuration is looked for, unless the user names a folder. */
  readonly folder?: (location: At) => string;
  readonly open: (location: At, context: StoreContext) => Promise<StoreParts>;
}

const EXACT: Promises = { atomic: true, verbatim: true, refusalIsFinal: true };

const STORES: { readonly [Type in Location['type']]: Registration<Extract<Location, { type: Type }>> } = {
  file: {
    schema: (z) => z.object({ type: z.literal('file'), path: z.string() }),
    promises: { ...EXACT, atomic: false },
    key: ({ path }, real) => real(path),
    folder: ({ path }) => dirname(path),
    open: async ({ path }, context) => (await import('./file/store.js')).fileStore(path, context),
  },
  stdin: {
    schema: (z) => z.object({ type: z.literal('stdin') }),
    promises: EXACT,
    open: async (_, context) => (await import('./read-only.js')).stdinStore(context),
  },
  configuration: {
    schema: (z) => z.object({ type: z.literal('configuration'), dir: z.string() }),
    promises: EXACT,
    folder: ({ dir }) => dir,
    open: async ({ dir }) => (await import('./read-only.js')).configurationStore(dir),
  },
  s3: {
    prefixes: ['s3://'],
    search: async (target, context) => (await import('./discover/s3.js')).searchS3(target, context),
    schema: (z) =>
      z.object({
        type: z.literal('s3'),
        bucket: z.string(),
        key: z.string(),
        lockTable: z.string().or(z.literal(false)).optional(),
      }),
    promises: { ...EXACT, refusalIsFinal: false },
    key: ({ bucket, key }) => `s3://${bucket}/${key}`,
    open: async (location, context) => (await import('./s3/store.js')).s3Store(location, context),
  },
  'terraform-cli': {
    prefixes: ['terraform:', 'tofu:', 'terragrunt:'],
    names: 'workspaces',
    search: async (target, context) => (await import('./discover/tools.js')).searchWithTool(target, context),
    schema: (z) =>
      z.object({
        type: z.literal('terraform-cli'),
        tool: z.enum(['terraform', 'tofu', 'terragrunt']),
        dir: z.string(),
        workspace: z.string().nullable(),
      }),
    promises: { ...EXACT, verbatim: false },
    folder: ({ dir }) => dir,
    open: async (location, context) =>
      (await import('./terraform-cli.js')).terraformCliStore(location, context),
  },
  'pulumi-cli': {
    prefixes: ['pulumi:', 'pulumi-inline:'],
    names: 'stacks',
    search: async (target, context) =>
      target.target.startsWith('pulumi:')
        ? (await import('./discover/tools.js')).searchWithTool(target, context)
        : (await import('./pulumi/inline.js')).searchInline(target),
    schema: (z) =>
      z.object({
        type: z.literal('pulumi-cli'),
        dir: z.string(),
        stack: z.string(),
        inlineProject: z.string().optional(),
      }),
    promises: { ...EXACT, verbatim: false },
    // A target's `env` can put a stack of the same name in another backend.
    key: ({ inlineProject, dir, stack, env }, real) => [inlineProject ?? real(dir), stack, env].join('#'),
    open: async (location, context) => (await import('./pulumi-cli.js')).pulumiCliStore(location, context),
  },
};

export function storeOf({ type }: Location): Registration<Location> {
  return STORES[type] as Registration<Location>;
}

/** The store whose prefix starts a target or a source, and that prefix. `undefined` for a path. */
export function claimOf(
  target: string,
): (Pick<Registration<Location>, 'names' | 'search'> & { prefix: string }) | undefined {
  for (const { prefixes, names, search } of Object.values(STORES)) {
    const prefix = prefixes?.find((start) => target.startsWith(start));
    if (prefix !== undefined) return { prefix, names, search };
  }
  return undefined;
}

export function locationSchema(z: typeof Zod): Zod.ZodType<Location> {
  const schemas: Zod.ZodObject[] = Object.values(STORES).map(({ schema }) =>
    schema(z).extend({ env: z.string().optional() }),
  );
  return z.discriminatedUnion('type', schemas as [Zod.ZodObject]) as unknown as Zod.ZodType<Location>;
}
