import type { Field, Value } from './values.js';

/** A `Stack` of Pulumi's Automation API, as far as schedfix reads it. Any version of the SDK fits. */
export interface PulumiStack {
  readonly name: string;
  readonly workspace: {
    readonly workDir: string;
    readonly envVars: Readonly<Record<string, string>>;
    readonly pulumiHome?: string;
    readonly pulumiCommand?: { readonly command: string };
    readonly program?: () => Promise<unknown>;
  };
}

export function isPulumiStack(value: unknown): value is PulumiStack {
  const { name, workspace } = (value ?? {}) as Partial<PulumiStack>;
  return typeof name === 'string' && typeof workspace?.workDir === 'string';
}

/** What a preview says of one resource's update. */
interface PendingUpdate {
  /** The values that the program sets. `undefined` stands for one that is secret or not yet known. */
  readonly values: ReadonlyMap<Field, Value | undefined>;
  readonly changed: readonly Field[];
}

/** What a preview says of a resource: its update, `null` for no update, or a string that says why the preview failed. */
export type Previewed = PendingUpdate | null | string;
