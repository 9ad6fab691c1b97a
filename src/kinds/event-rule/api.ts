import { EventBridgeClient, ListRulesCommand, type Rule } from '@aws-sdk/client-eventbridge';
import type { Connection } from '../../aws/connection.js';
import { SchedfixError } from '../../model/errors.js';
import type { ActionApi } from '../kind.js';
import type { LiveData } from '../live-data.js';
import { fromRule } from './shapes.js';

/** Planning holds back every write to a rule, so only a plan that was edited by hand asks for one. */
function refuseWrite(): Promise<never> {
  return Promise.reject(
    new SchedfixError(
      'invalid-plan',
      'schedfix never writes to a rule in AWS. Plan again, with --via source.',
    ),
  );
}

export function connect(aws: Connection): ActionApi<'event-rule'> {
  const client = aws.client(EventBridgeClient);
  // A listing has the expressions, and a bus has at most a few pages of rules.
  const read = async (data: LiveData, isWanted: (rule: Rule) => boolean): Promise<void> => {
    const pages = aws.pages('events:ListRules', (NextToken, options) =>
      client.send(new ListRulesCommand({ Limit: 100, NextToken }), options),
    );
    for await (const { Rules = [] } of pages)
      for (const rule of Rules.filter(isWanted).flatMap(fromRule)) data.add(rule);
  };
  return {
    async readAll(identities, data) {
      const names = new Set(identities.map(({ name }) => name));
      await read(data, ({ Name = '' }) => names.has(Name));
      for (const identity of identities) data.family({ kind: 'event-rule', identity }).isComplete = true;
    },
    // A rule that an AWS service manages is not the user's to change.
    readEvery: (data) => read(data, ({ ManagedBy }) => !ManagedBy),
    readOne: refuseWrite,
    create: refuseWrite,
    delete: refuseWrite,
  };
}
