import type { ActionKind, Tool } from './resource.js';

/** One action that is to get an owner, or a new one. */
export interface Adoptee {
  /**
   * The state that holds its group or target, or another action on that. Failing those, a state in its account and region.
   * In a handover, the old owner.
   */
  readonly source: string;
  /** The tool that its code is for. */
  readonly tool: Tool;
  readonly kind: ActionKind;
  readonly name: string;
  readonly target: string;
  readonly account: string | null;
  readonly region: string | null;
  /** Why it gets no code. In a handover, it then stays with the old owner. */
  readonly skipped: string | null;
  /** In a handover: its address in the old owner. */
  readonly address?: string;
  /** In a handover: the resource that another scanned state or root has for it, if one has. */
  readonly newOwner?: { readonly source: string; readonly address: string; readonly applied: boolean } | null;
}

/** The text of one file: Terraform's blocks, a file for `pulumi import --file`, or TypeScript for a Pulumi program. */
export interface AdoptionFile {
  readonly language: 'hcl' | 'pulumi-import' | 'typescript';
  readonly text: string;
}

/** One thing to do in a handover. */
export interface HandoverStep {
  readonly owner: 'new' | 'old';
  /** Sentences, each for a line of its own. */
  readonly instructions: readonly string[];
  /** What to add or to run. */
  readonly code: { readonly language: 'hcl' | 'typescript' | 'shell'; readonly text: string } | null;
  /** The commands that stand in for `code` where the tool is too old for `removed` blocks. */
  readonly fallback?: readonly string[];
}
