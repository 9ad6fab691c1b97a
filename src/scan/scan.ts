import type { ScanResult } from '../model/results.js';
import type { ScanOptions } from './options.js';
import { survey } from './survey.js';

/** Reports findings. It never writes and never locks. A state that cannot be read is in the result, and no exception. */
export async function scan(options: ScanOptions = {}): Promise<ScanResult> {
  return (await survey(options)).result;
}
