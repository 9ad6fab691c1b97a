import { resolve } from 'node:path';
import type { Adoptee, AdoptionFile } from '../migrate/adopt.js';
import { SchedfixError } from '../model/errors.js';
import { matchesGlob } from '../model/glob.js';
import type { ScanResult } from '../model/results.js';
import { checked } from './check.js';
import { surveyForecasts } from './forecasts.js';
import type { AdoptOptions } from './options.js';

export interface AdoptResult extends ScanResult {
  /** The unmanaged actions on the groups and targets that the states mention. */
  readonly actions: readonly Adoptee[];
  /** One for each language that they need. */
  readonly files: readonly AdoptionFile[];
}

const WARNINGS: Record<AdoptionFile['language'], string> = {
  hcl: 'Put each block into the root that its comment names, under the provider for its region.',
  'pulumi-import':
    'Import with: pulumi import --file FILE. Then take startTime out of the code that Pulumi prints, where it would go stale.',
  typescript: 'Add the TypeScript to the program that its comments name.',
};

/** Gives code that takes over the actions which no scanned state manages. It writes nothing but `output`. */
export async function adopt(options: AdoptOptions = {}): Promise<AdoptResult> {
  const { names, output, offline, cwd = '.' } = await checked(options);
  if (offline) throw new SchedfixError('usage', 'adopt looks for what only AWS has. Leave out --offline.');
  const { result, forecasts, addresses } = await surveyForecasts(options, 'mentioned');
  const isWanted = (name: string): boolean => names?.some((glob) => matchesGlob(glob, name)) ?? true;
  const { actions, files } = (await import('../migrate/adopt.js')).adoption(forecasts, isWanted, addresses);

  const [file, other] = files;
  if (output !== undefined && other)
    throw new SchedfixError(
      'usage',
      `These actions need ${files.map(({ language }) => language).join(' and ')}, which one file cannot hold. Narrow them with --name, or leave out --output.`,
    );
  if (output !== undefined && file)
    await (await import('../apply/write-file.js')).createFile(output, resolve(cwd, output), file.text);

  const messages = [
    ...actions.flatMap(({ name, target, skipped }) =>
      skipped === null ? [] : `${name} on ${target} is left out. ${skipped}`,
    ),
    ...(file
      ? ['A state that was not scanned may own these actions already. Check that before you apply.']
      : []),
    ...files.map(({ language }) => WARNINGS[language]),
  ];
  return {
    ...result,
    findings: [],
    notices: [...result.notices, ...messages.map((message) => ({ message }))],
    actions,
    files,
  };
}
