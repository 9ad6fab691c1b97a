import picocolors from 'picocolors';
import type { TextStyle } from '../../report/text/style.js';

const MAX_WIDTH = 110;
const MIN_ROOM = 30;
/** A message offers a command after a colon, and another after "  or:". Each needs one whole line to be pasted. */
const AROUND_COMMAND = /(?<=:) (?=(?:schedfix|aws|terraform|tofu|terragrunt|pulumi) [a-z-])| {2}(?=or: )/;

/** Colour and line breaks are for terminals. */
export async function styleFor(stream: Pick<NodeJS.WriteStream, 'isTTY' | 'columns'>): Promise<TextStyle> {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const isWanted = FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY && TERM !== 'dumb';
  // A pipe has no `isTTY` at all, and picocolors takes `undefined` to mean "detect".
  const colors = picocolors.createColors(NO_COLOR ? false : isWanted || false);
  if (!stream.isTTY) return { colors, wrap: (text) => [text] };

  const { default: wrapAnsi } = await import('wrap-ansi');
  const width = Math.min(stream.columns || 80, MAX_WIDTH);
  return {
    colors,
    wrap(text, margin) {
      const [prose = '', ...commands] = text.split(AROUND_COMMAND);
      return [...wrapAnsi(prose, Math.max(width - margin, MIN_ROOM)).split('\n'), ...commands];
    },
  };
}
