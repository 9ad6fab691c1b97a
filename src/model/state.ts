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
  /** Of a plan: the resources that it updates, replaces or destroys, as they are before its apply. */
  readonly displaced?: readonly Resource[];
  /** Of a plan: its root variables, but for the sensitive ones. They may hold secrets all the same. */
  readonly variables?: Readonly<Record<string, unknown>>;
  /** Of a Pulumi preview: it leaves out resources that do not change. */
  readonly omitsUnchanged?: true;
  /** One for each relevant resource that could not be read, and so is not in `resources`. */
  readonly unreadable: readonly Problem[];
  /** The types of its resources that hold scheduled actions which no rule reads. */
  readonly unjudged?: readonly string[];
  /** Why this state can be scanned but not patched. */
  readonly readOnly: Problem | null;
}

/** A change to one stored value. It is refused unless the state still holds `from`. */
export interface StateEdit extends FieldChange {
  readonly address: string;
  /** In a reverse edit: how the value was spelled, in a form that only `patchState` reads. */
  readonly original?: string | null;
}
