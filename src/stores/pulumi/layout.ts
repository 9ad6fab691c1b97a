/** A checkpoint's place in a self-managed backend. */
export interface StackPlace {
  /** Where the stack's locks are, ending in a slash. */
  readonly lockFolder: string;
  /** The name by which the Pulumi CLI knows the stack. */
  readonly stack: string;
}

const CHECKPOINT = /^((?:.*\/)?\.pulumi\/)stacks\/(?:([^/]+)\/)?([^/]+)\.json(?:\.gz|\.zst)?$/s;

/** Takes a path with forward slashes, or an object key. */
export function stackPlace(path: string): StackPlace | undefined {
  const [, root, project, name] = CHECKPOINT.exec(path) ?? [];
  if (root === undefined || name === undefined) return undefined;
  const stack = project === undefined ? name : `organization/${project}/${name}`;
  return { lockFolder: `${root}locks/${stack}/`, stack };
}
