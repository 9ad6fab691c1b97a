import { shellWord } from './text.js';

/** One `-var-file` or `-var` of Terraform's command line. */
export type VarFlag = { readonly file: string } | { readonly name: string; readonly value: string };

/**
 * Such as `--var db="${DB:?}"`. The shell refuses that until the user sets the variable, so
 * a secret is neither shown nor made up.
 */
export function varFromShell(name: string, shellVariable: string): string {
  return `--var ${shellWord(name)}="\${${shellVariable.replace(/\W/g, '_')}:?}"`;
}

export interface VarOptions {
  /** Like Terraform's `-var-file`, for one root module. */
  readonly varFiles?: readonly string[];
  /** Like Terraform's `-var`, applied after `varFiles`. A list can mix files and values, which apply in order. */
  readonly vars?: Readonly<Record<string, string>> | readonly VarFlag[];
}

export function varFlagsOf({ varFiles = [], vars = [] }: VarOptions): VarFlag[] {
  const ordered: readonly VarFlag[] = Array.isArray(vars)
    ? vars
    : Object.entries(vars as Record<string, string>).map(([name, value]) => ({ name, value }));
  return [...varFiles.map((file) => ({ file })), ...ordered];
}
