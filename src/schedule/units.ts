import { MINUTE } from '../model/instant.js';

export const SECOND = 1000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
