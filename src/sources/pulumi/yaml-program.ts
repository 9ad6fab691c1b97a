// The resources of a Pulumi YAML program, with `${name.key[0]}` followed to the variable or the configuration that it names.
import { cached } from '../../model/collections.js';
import type { StackConfig } from './config.js';
import type { ProgramResource } from './declarations.js';
import { fragmentsOf, joined } from './templates.js';
import {
  computed,
  isNullish,
  memberAt,
  membersOf,
  orDefault,
  required,
  stringIn,
  type Traced,
} from './traced.js';
import { secretAt } from './yaml-values.js';

export function yamlDeclarations(program: Traced, config: StackConfig): ProgramResource[] {
  const variables = membersOf(memberAt(program, 'variables'));
  const declared = membersOf(membersOf(program).get('configuration') ?? memberAt(program, 'config'));

  const known = new Map<string, Traced>();

  /** `trail` lists the variables that are being resolved, so that a cycle ends. */
  const named = (name: string, trail: readonly string[]): Traced | undefined => {
    const [variable, entry] = [variables.get(name), declared.get(name)];
    if (variable)
      return trail.includes(name)
        ? undefined
        : cached(known, name, () => resolved(variable, [...trail, name]));
    const value = entry ? orDefault(config.get(name), memberAt(entry, 'default')) : config.get(name);
    return isNullish(value) ? undefined : value;
  };

  const resolved = (value: Traced, trail: readonly string[]): Traced => {
    if (value.type === 'collection') {
      if (value.members.has('fn::secret')) return secretAt(value.at);
      if ([...value.members.keys()].some((key) => /^fn::/i.test(key))) return computed(value.at);
      return {
        ...value,
        members: new Map(Array.from(value.members, ([key, one]) => [key, resolved(one, trail)])),
      };
    }
    const text = stringIn(value);
    if (value.type !== 'literal' || !text.includes('${')) return value;
    const follow = (reference: string): Traced => {
      const [name, ...keys] = reference.slice(2, -1).match(/[^.[\]"]+/g) ?? [];
      const root = name === undefined ? undefined : named(name, trail);
      return root ? required(keys.reduce((owner, key) => memberAt(owner, key), root)) : computed(value.at);
    };
    // `$$` stands for one dollar sign, which would shift the offsets.
    if (text.includes('$$')) return computed(value.at);
    const tokens = [...text.matchAll(/(\$\{[^}]+\})|[^$]+|\$/g)];
    if (tokens[0]?.[1] === text) return follow(text);
    return joined(
      value.at,
      tokens.map(({ 0: token, 1: reference, index: start }) =>
        reference ? fragmentsOf(follow(reference)) : [{ text: token, source: value, start }],
      ),
    );
  };

  return Array.from(membersOf(memberAt(program, 'resources')), ([key, resource]) => ({
    type: stringIn(memberAt(resource, 'type')),
    name: stringIn(memberAt(resource, 'name')) || key,
    args: resolved(memberAt(resource, 'properties'), []),
    at: resource.at,
  }));
}
