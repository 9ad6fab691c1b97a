import type { Breach, ExpectedLimit } from '../../forecast/expectations.js';
import type { Forecast } from '../../forecast/forecast.js';
import { fieldWord, parentWord } from './words.js';

/** Such as `a minimum of at least 2 during Mon-Fri 08:00-18:00 in Europe/Berlin`. */
export function describeDemand(
  { expectation: { during, zone = 'UTC' }, field, limit }: ExpectedLimit,
  isSwitch = false,
): string {
  const when = during === undefined ? 'at all times' : `during ${during} in ${zone}`;
  if (isSwitch) return `it to be ${field === 'minSize' ? 'running' : 'stopped'} ${when}`;
  return `a ${fieldWord(field)} of ${field === 'minSize' ? 'at least' : 'at most'} ${limit} ${when}`;
}

/** Such as `group "web"`. */
export function describeParent(forecast: Forecast): string {
  const {
    parent: { name },
    family: { resource, actions },
  } = forecast;
  const known =
    name === null ? (resource?.address ?? `of ${String(actions[0]?.address)}`) : JSON.stringify(name);
  return `${parentWord(forecast)} ${known}`;
}

/** A clause that follows "the". */
export function describeBreach({ field, at, level }: Breach, forecast: Forecast): string {
  const { lowest, highest, setBy } = level;
  const size = lowest === highest ? lowest : `${lowest} to ${highest}`;
  const cause = setBy === null ? 'which no action has set' : `as ${JSON.stringify(setBy)} sets it`;
  if (forecast.expected.setup.sizing === 'switch')
    return `${describeParent(forecast)} is ${field === 'minSize' ? 'stopped' : 'running'} at ${at}, ${cause}`;
  return `${fieldWord(field)} of the ${describeParent(forecast)} is ${size} at ${at}, ${cause}`;
}
