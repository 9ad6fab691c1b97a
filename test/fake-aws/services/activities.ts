// The scaling history, which both scaling services keep alike.
import { toDate } from '../clock.js';
import type { Activity } from '../records.js';

const SIX_WEEKS = 42 * 86_400_000;

/** The activities that AWS still keeps, newest first. */
export function history<T extends Activity>(activities: T[], now: string): T[] {
  return activities
    .filter(({ at }) => Date.parse(now) - Date.parse(at) <= SIX_WEEKS)
    .sort((left, right) => right.at.localeCompare(left.at));
}

export function wireActivity({ id, description, cause, at, status, statusMessage }: Activity): object {
  return {
    ActivityId: id,
    Description: description,
    Cause: cause,
    StartTime: toDate(at),
    EndTime: toDate(at),
    StatusCode: status,
    StatusMessage: statusMessage,
  };
}
