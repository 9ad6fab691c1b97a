import type { ActionKind, Tool } from './resource.js';

/** A scheduled action that `adopt` brings under management, or hands over to another state. */
export interface Adoptee {
  /**
   * The state that holds the action's group or target, or another action on that group or target. Failing both, a state in the
   * same account and region. In a handover, the old owner's state.
   */
  readonly source: string;
  /** The tool for which the action's code is written. */
  readonly tool: Tool;
  readonly kind: ActionKind;
  readonly name: string;
  readonly target: string;
  readonly account: string | null;
  readonly region: string | null;
  /** Why no code is written for the action. In a handover, the action then stays with the old owner. */
  readonly skipped: string | null;
  /** In a handover: the action's address in the old owner's state. */
  readonly address?: string;
  /** In a handover: the resource that another scanned state or root module already has for the action, if any. */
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
  /** Sentences, to be printed one on each line. */
  readonly instructions: readonly string[];
  /** What to add or to run. */
  readonly code: { readonly language: 'hcl' | 'typescript' | 'shell'; readonly text: string } | null;
  /** The commands that stand in for `code` where the tool is too old for `removed` blocks. */
  readonly fallback?: readonly string[];
}
