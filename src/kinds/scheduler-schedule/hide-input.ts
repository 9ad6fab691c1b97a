// AWS's refusal of a write may quote the target's input, whole or in part.
import type { UpdateScheduleInput } from '@aws-sdk/client-scheduler';

const HIDDEN = '[input]';
const WORD = /[\p{L}\p{N}]+/gu;
/** A shorter word is more likely to be AWS's own. */
const SHORTEST = 4;

/** Throws the error again, without the input or any of its words. */
export function hidingInput({ Target }: Pick<UpdateScheduleInput, 'Target'>): (error: unknown) => never {
  return (error) => {
    const input = Target?.Input;
    if (!input || !(error instanceof Error)) throw error;
    const words = new Set(`${input} ${input.replace(/\\[nrt]/g, ' ')}`.match(WORD));
    const hide = (text: string): string =>
      text
        .split(input)
        .map((part) =>
          part.replace(WORD, (word) => (word.length >= SHORTEST && words.has(word) ? HIDDEN : word)),
        )
        .join(HIDDEN);
    const message = hide(error.message);
    const stack = error.stack?.replace(error.message, () => message);
    throw Object.assign(error, { message, stack }, 'Message' in error && { Message: message });
  };
}
