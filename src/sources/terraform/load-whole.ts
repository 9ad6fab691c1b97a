// A scan parses only what a schedule depends on. An edit parses every file in full, and so may find errors that the scan did not.
import { loadConfiguration, type Configuration } from '../../declared/configuration.js';
import { SchedfixError } from '../../model/errors.js';
import type { Root } from './root.js';

interface Whole {
  readonly configuration: Configuration | null;
  /** The first thing in the root that Terraform would refuse, as sentences with the file and line. */
  readonly mistake: string | undefined;
}

export async function loadWhole({ dir, options }: Root['loading']): Promise<Whole> {
  try {
    const configuration = await loadConfiguration(dir, options, new Map());
    return { configuration, mistake: configuration?.mistakes[0] };
  } catch (error) {
    if (!(error instanceof SchedfixError)) throw error;
    return { configuration: null, mistake: error.code === 'invalid-var-file' ? error.message : undefined };
  }
}
