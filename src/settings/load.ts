import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { SchedfixError } from '../model/errors.js';
import type { Target } from '../model/location.js';
import type { Expectation, Ignore, Settings } from '../model/settings.js';
import { ianaSpelling } from '../schedule/zone-advice.js';
import { claimOf } from '../stores/registry.js';
import { readText } from './read-text.js';
import type { SettingsFile } from './schema.js';

export const SETTINGS_NAMES = ['schedfix.yaml', 'schedfix.yml'] as const;

/** The settings in `file`, or else in the working folder's `schedfix.yaml`, which need not exist. */
export async function loadSettings(
  file: string | undefined,
  cwd: string,
  ownRules?: readonly { readonly id: string }[],
): Promise<Settings> {
  const found: { name: string; text: string }[] = [];
  for (const name of file === undefined ? SETTINGS_NAMES : [file]) {
    const text = await readText(name, cwd, 'invalid-settings');
    if (text !== null) found.push({ name, text });
  }

  const [chosen, second] = found;
  if (!chosen) {
    if (file === undefined) return {};
    throw new SchedfixError('invalid-settings', `There is no settings file at ${file}. Check --settings.`);
  }
  if (second) {
    throw new SchedfixError(
      'invalid-settings',
      `Both ${chosen.name} and ${second.name} exist. Remove one, or choose with --settings.`,
    );
  }

  const { parseSettings } = await import('./schema.js');
  return toSettings(parseSettings(chosen.text, chosen.name, ownRules), {
    from: dirname(resolve(cwd, chosen.name)),
    to: cwd,
  });
}

/** Corrects the letter case of zones in settings that a program passes, as the schema does for a settings file. */
export function withIanaZones(settings: Settings): Settings {
  const expect = settings.expect?.map((entry) =>
    entry.zone ? { ...entry, zone: ianaSpelling(entry.zone) } : entry,
  );
  return expect ? { ...settings, expect } : settings;
}

function toSettings(file: SettingsFile, move: Rebase): Settings {
  const { targets, roleName, accounts, stateAccess, rules, ignore, expect } = file;
  return {
    ...(targets && { targets: targets.map((target) => toTarget(target, move)) }),
    ...(roleName && { roleName }),
    ...(accounts && { accounts }),
    ...(stateAccess && { stateAccess }),
    ...(rules && { rules }),
    ...(ignore && { ignore: ignore.map((entry) => toIgnore(entry, move)) }),
    ...(expect && { expect: expect.map((entry) => toExpectation(entry, move)) }),
  };
}

function toTarget(entry: string | Target, move: Rebase): Target {
  const written: Target = typeof entry === 'string' ? { target: entry } : entry;
  return {
    ...written,
    target: rebaseTarget(written.target, move),
    ...(written.varFiles && { varFiles: written.varFiles.map((file) => rebasePath(file, move)) }),
    ...(written.passphraseFile && { passphraseFile: rebasePath(written.passphraseFile, move) }),
    ...(written.configDir && { configDir: rebasePath(written.configDir, move) }),
  };
}

function toIgnore(written: Ignore, move: Rebase): Ignore {
  return {
    ...written,
    // A YAML block scalar ends in a newline, which no address does.
    address: written.address.trim(),
    reason: written.reason.trim(),
    ...(written.source && { source: rebaseSourceGlob(written.source.trim(), move) }),
  };
}

function toExpectation(written: Expectation, move: Rebase): Expectation {
  const { select } = written;
  if (select?.source === undefined) return written;
  const source = [select.source].flat().map((glob) => rebaseSourceGlob(glob, move));
  return { ...written, select: { ...select, source } };
}

/** The folder that a settings file is in, and the one that its paths must be relative to. */
export interface Rebase {
  readonly from: string;
  readonly to: string;
}

function rebasePath(path: string, { from, to }: Rebase): string {
  if (path.startsWith('~/')) return join(homedir(), path.slice(2));
  if (isAbsolute(path)) return path;
  return relative(to, resolve(from, path)).replaceAll(sep, '/') || '.';
}

function rebaseTarget(target: string, move: Rebase): string {
  if (target === '-' || target.includes('://')) return target;
  const prefix = claimOf(target)?.prefix;
  if (prefix === undefined) return rebasePath(target, move);
  // In `pulumi:DIR#STACK` and its kin, only DIR is a path.
  return prefix + target.slice(prefix.length).replace(/^[^#]*/, (dir) => rebasePath(dir, move));
}

/** A glob that starts with `*` matches from any folder already, and matches remote sources too. */
function rebaseSourceGlob(glob: string, move: Rebase): string {
  return glob.startsWith('*', claimOf(glob)?.prefix.length) ? glob : rebaseTarget(glob, move);
}
