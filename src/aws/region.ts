import { SchedfixError } from '../model/errors.js';

const REGION = /^[a-z]{2,4}(-[a-z]{2,12}){1,2}-\d{1,2}$/;

/** A region from state becomes part of a host name that receives signed requests. */
export function checkRegion(region: string): string {
  if (REGION.test(region)) return region;
  throw new SchedfixError(
    'invalid-region',
    `${JSON.stringify(region)} is not an AWS region, so AWS was not asked. Correct it.`,
  );
}
