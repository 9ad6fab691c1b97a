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
