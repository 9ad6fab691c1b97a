import { shellWord } from './text.js';

/** One `-var-file` or `-var` of Terraform's command line. */
export type VarFlag = { readonly file: string } | { readonly name: string; readonly value: string };

/** The shell refuses this word until the user sets the variable, so a secret is neither shown nor made up. */
export function varFromShell(name: string, shellVariable: string): string {
  return `--var ${shellWord(name)}="\${${shellVariable.replace(/\W/g, '_')}:?}"`;
}
