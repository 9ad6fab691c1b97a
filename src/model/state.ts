import type { Problem } from './errors.js';
import type { Resource, Tool } from './resource.js';
import type { FieldChange } from './values.js';

export type StateFormat =
  | 'empty'
  | 'terraform-v3'
  | 'terraform-v4'
  | 'terraform-show'
  | 'terraform-plan'
  | 'pulumi-export'
  | 'pulumi-checkpoint'
  | 'pulumi-preview';

/** A state reduced to the few resources that rules look at. Plain data, holding nothing else of the state. */
export interface State {
  readonly format: StateFormat;
  readonly tool: Tool;
  /** What ties versions of one state together: Terraform's lineage, or Pulumi's `project/stack`. */
  readonly lineage: string | null;
  readonly serial: number | null;
  readonly resources: readonly Resource[];
  /** For a plan: the resources that it updates, replaces or destroys, with their values before the apply. */
  readonly prior?: readonly Resource[];
  /** For a plan: its root variables, except the sensitive ones. The rest may still hold secrets. */
  readonly variables?: Readonly<Record<string, unknown>>;
  /** Set for a Pulumi preview that leaves out the resources which do not change. */
  readonly omitsUnchanged?: true;
  /** One for each relevant resource that could not be read, and so is not in `resources`. */
  readonly unreadable: readonly Problem[];
  /** The resource types in the state that hold scheduled actions, but that no rule checks. */
  readonly unjudged?: readonly string[];
  /** Why this state can be scanned but not patched. */
  readonly readOnly: Problem | null;
}

/** A change to one stored value. It is refused unless the state still holds `from`. */
export interface StateEdit extends FieldChange {
  readonly address: string;
  /** In an edit that undoes another: the value's original spelling, in a form that only `patchState` reads. */
  readonly original?: string | null;
}
