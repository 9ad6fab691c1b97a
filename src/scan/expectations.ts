// What a scan has to say of the settings' expectations, beyond the findings of unmet-expectation.
import { demandsOf, isAbout, isUndecided } from '../forecast/expectations.js';
import type { Forecast } from '../forecast/forecast.js';
import type { Notice } from '../model/results.js';
import type { Expectation } from '../model/settings.js';
import { count } from '../model/text.js';
import { describeParent } from '../rules/shared/expectation.js';
import { fieldWord } from '../rules/shared/words.js';

/** An expectation that could not be checked must not pass for one that holds. */
export function uncheckedNotices(
  expectations: readonly Expectation[],
  forecasts: readonly Forecast[],
  isWholeFleet: boolean,
): Notice[] {
  return expectations.flatMap((expectation, index) => {
    const selected = forecasts.filter((forecast) => isAbout(expectation, forecast));
    if (selected.length === 0 && isWholeFleet)
      return { message: `expect[${index}] was not checked: it selects no scheduled action.` };
    return demandsOf(expectation).flatMap((demand) => {
      const [first, ...others] = selected.filter(({ expected }) => isUndecided(demand, expected));
      if (!first) return [];
      const more = others.length > 0 ? ` and ${count(others.length, 'other')}` : '';
      return {
        message: `expect[${index}] was not fully checked: at times, the ${first.expected.setup.sizing === 'switch' ? 'state' : fieldWord(demand.field)} of the ${describeParent(first)}${more} is unknown or uncertain. schedfix capacity --days 366 shows when.`,
      };
    });
  });
}
