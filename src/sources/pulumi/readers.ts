// Finds the other arguments that read a value: an edit of the value changes them all.
import { groupBy } from '../../model/collections.js';
import type { Subject } from '../../model/subject.js';
import type { Field, Value } from '../../model/values.js';
import { fieldAttributes } from '../../state/attributes.js';
import { toWrite, type DraftRequest } from '../request.js';
import type { Project } from './project.js';
import { sourcesOf, valuesFor } from './templates.js';
import { homeKey, type ValueLocation } from './traced.js';

export interface ReadingStack {
  readonly subject: Subject;
  readonly field: Field;
  /** The argument could not be traced, so it may or may not read the value. */
  readonly isGuess?: boolean;
}

/** Finds a scanned argument that reads, or may read, the value at `home`, and is not planned to become `to`. */
export type OtherReader = (home: ValueLocation, to: Value) => ReadingStack | undefined;

export function otherReaders(project: Project, requests: readonly DraftRequest[]): OtherReader {
  const requestsOf = groupBy(requests, ({ subject }) => subject);
  const readsOf = (subject: Subject, field: Field): (ReadingStack & { key: string; to?: Value })[] => {
    const value = project.locate(subject, field);
    if (value.type === 'collection') return [];
    if (value.type === 'untraced')
      return (value.candidates ?? [])
        .flatMap(sourcesOf)
        .flatMap(({ home }) => (home ? { subject, field, key: homeKey(home), isGuess: true } : []));
    const change = requestsOf
      .get(subject)
      ?.flatMap(({ changes }) => changes)
      .find((one) => one.field === field);
    const planned = change && valuesFor(value, toWrite(subject, change));
    return (planned ?? sourcesOf(value).map((source) => ({ source, value: undefined }))).flatMap(
      ({ source, value: to }) =>
        [source.home, source.override].flatMap((home) =>
          home ? { subject, field, key: homeKey(home), to, isGuess: value.isGuess } : [],
        ),
    );
  };
  const reads = project.states
    .flatMap(({ subjects }): readonly Subject[] => subjects)
    .flatMap((subject) => fieldAttributes(subject.kind).flatMap(([field]) => readsOf(subject, field)));
  const byHome = groupBy(reads, ({ key }) => key);
  return (home, to) => {
    const others = byHome.get(homeKey(home))?.filter((read) => read.to !== to) ?? [];
    return others.find(({ isGuess }) => !isGuess) ?? others[0];
  };
}
