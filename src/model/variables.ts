import { shellWord } from './text.js';

/** One `-var-file` or `-var` of Terraform's command line. */
export type VarFlag = { readonly file: string } | { readonly name: string; readonly value: string };

/** The shell refuses this word until the user sets the variable, so a secret is neither shown nor made up. */
export function varFromShell(name: string, shellVariable: string): string {
  return `--var ${shellWord(name)}="\${${shellVariable.replace(/\W/g, '_')}:?}"`;
}

export interface VarOptions {
  /** As Terraform's `-var-file`, for one root module. */
  readonly varFiles?: readonly string[];
  /** As `-var`, after `varFiles`. In a list, files and values can take turns. */
  readonly vars?: Readonly<Record<string, string>> | readonly VarFlag[];
}

export function varFlagsOf({ varFiles = [], vars = [] }: VarOptions): VarFlag[] {
  const ordered: readonly VarFlag[] = Array.isArray(vars)
    ? vars
    : Object.entries(vars as Record<string, string>).map(([name, value]) => ({ name, value }));
  return [...varFiles.map((file) => ({ file })), ...ordered];
}
