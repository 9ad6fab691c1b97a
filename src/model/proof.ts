// What `apply` needs to check an edit again without reading a state. Plans store it, so it
// holds names and relative paths, and no secret.
import type { Location, TerraformTool } from './location.js';
import type { Kind } from './resource.js';
import type { Field, FieldChange } from './values.js';

/** What one resource must declare after the edits. Values are as written in the source: `null` is omitted, and a size may be -1. */
export interface Wanted {
  readonly source: string;
  readonly address: string;
  readonly kind: Kind;
  readonly changes: readonly FieldChange[];
  /** Whether the edited files must declare the resource: `false` for a removal, `true` for its rollback, else absent. */
  readonly isDeclared?: boolean;
  /** A digest of the resource's names in AWS, where the configuration gave them. With other names it would be another action. */
  readonly names?: string;
  /** Fields that must be under `ignore_changes`. */
  readonly ignore?: readonly Field[];
  /** Fields that must not be under `ignore_changes`, once a rollback has taken them out. */
  readonly heed?: readonly Field[];
  /** The `stepId` of the step that makes these changes. Absent where the source declared them already. */
  readonly step?: string;
}

/** Which of a folder's workspaces and var files a scan covered. An edit may also affect the others, which were not checked. */
export interface FolderCoverage {
  readonly states: number;
  readonly hasState: boolean;
  readonly workspaces: readonly string[];
  readonly varFiles: readonly string[];
  /** The workspaces that the backend listed, and that were not scanned. */
  readonly otherWorkspaces: readonly string[];
  /** The only scanned state is a named workspace's, and the folder's other workspaces were not listed. */
  readonly mayHaveOthers: boolean;
  /** Why the workspaces could not be listed, where that was tried. */
  readonly unlisted?: string;
}

export interface StoredName {
  readonly address: string;
  readonly kind: Kind;
  readonly isCloudControl?: true;
  readonly identity: Readonly<Record<string, string>> | null;
}

/** What `apply` needs to evaluate a Terraform root module as the scan did, without reading its state. */
export interface ProofRoot {
  /** The `source` of the root's state. */
  readonly source: string;
  readonly dir: string;
  readonly workspace?: string;
  /** The folder of the Terragrunt unit that runs the root. */
  readonly unit?: string;
  /** Set where the root has `.tofu` files, which only OpenTofu reads. */
  readonly tool?: TerraformTool;
  /** The var files, and the names of the `--var` flags, in order. */
  readonly inputs: readonly ({ readonly file: string } | { readonly name: string })[];
  readonly namesVarFiles?: boolean;
  /** Set where a Terraform plan gave the variables. The variables that differed from the root's files are among `inputs`. */
  readonly tfPlan?: { readonly file?: string; readonly asWritten: readonly string[] };
  /** The variables that were unknown, as when the state contradicted them. */
  readonly doubtful: readonly string[];
  /** The resources in the state. They supply generated names, and the instances of an unknown `for_each`. */
  readonly stored: readonly StoredName[];
  /** What the scan covered of the root's folder. Only the first root of each folder carries this. */
  readonly coverage?: FolderCoverage;
}

export interface Proof {
  /** The scanned roots that read the file. */
  readonly roots: readonly ProofRoot[];
  /** The folders that could be given the file, and were scanned without it. */
  readonly cleared?: readonly string[];
  readonly wanted: readonly Wanted[];
}

/** What proves an edit of a Pulumi program or its configuration: a preview of each stack, with and without the edit. */
export interface PreviewProof {
  /** Every stack that reads the file, also one in which nothing may change. */
  readonly stacks: readonly { readonly source: string; readonly location: Location }[];
  readonly wanted: readonly Wanted[];
}
