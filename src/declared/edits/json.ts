import { insertArgument, splice, type Editor } from './draft.js';

export const jsonEditor: Editor = {
  add(draft, name, value, anchor) {
    const { text } = draft;
    if (!anchor) {
      return insertArgument(draft, text.indexOf('{') + 1, { before: '', name, key: `"${name}": `, value });
    }
    const space = text.slice(text.slice(0, anchor.start).trimEnd().length, anchor.start);
    const colon = text.slice(text.lastIndexOf('"', anchor.valueStart - 1) + 1, anchor.valueStart);
    return insertArgument(draft, anchor.end, { before: `,${space}`, name, key: `"${name}"${colon}`, value });
  },

  remove(draft, name) {
    const index = draft.arguments.findIndex((argument) => argument.name === name);
    const [previous, argument, next] = [-1, 0, 1].map((offset) => draft.arguments[index + offset]);
    if (!argument) return draft;
    // One of the commas beside it goes too.
    const span = next
      ? { start: argument.start, end: next.start }
      : { start: previous?.end ?? argument.start, end: argument.end };
    return splice(draft, span, '');
  },
};
