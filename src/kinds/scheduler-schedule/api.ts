import {
  CreateScheduleCommand,
  DeleteScheduleCommand,
  GetScheduleCommand,
  ListSchedulesCommand,
  SchedulerClient,
  UpdateScheduleCommand,
  type UpdateScheduleInput,
} from '@aws-sdk/client-scheduler';
import pLimit from 'p-limit';
import type { Connection } from '../../aws/connection.js';
import { awsErrorName } from '../../aws/failures.js';
import { SchedfixError, toProblem } from '../../model/errors.js';
import type { Identity } from '../../model/resource.js';
import type { ActionValues } from '../../model/values.js';
import type { ActionApi } from '../kind.js';
import type { LiveData, LiveMember } from '../live-data.js';
import { toTimes } from '../scaling-service.js';
import { hidingInput } from './hide-input.js';
import { fromSchedule } from './shapes.js';
import { watchMembers } from './unknown-members.js';

type Name = Identity<'scheduler-schedule'>;

/** Keeps one account and region under the lowest quota of GetSchedule, 250 a second, at 20 ms a call. */
const READS_AT_ONCE = 4;
/** AWS returns these keys, and does not accept them in an update. */
const READ_ONLY = ['$metadata', 'Arn', 'CreationDate', 'LastModificationDate'];

/** An update replaces the whole schedule, so every setting that was read goes back with the new timing. */
function retimed(settings: UpdateScheduleInput, values: ActionValues): UpdateScheduleInput {
  const { StartTime: StartDate, EndTime: EndDate } = toTimes(values);
  return {
    ...settings,
    ScheduleExpression: values.schedule ?? undefined,
    ScheduleExpressionTimezone: values.timeZone ?? undefined,
    StartDate,
    EndDate,
  };
}

export function connect(aws: Connection): ActionApi<'scheduler-schedule'> {
  const client = aws.client(SchedulerClient);

  async function get({
    group,
    name,
  }: Name): Promise<{ member: LiveMember<'scheduler-schedule'>; settings: UpdateScheduleInput } | null> {
    const command = new GetScheduleCommand({ GroupName: group, Name: name });
    const droppedFrom = watchMembers(command);
    try {
      const output = await aws.call('scheduler:GetSchedule', (options) => client.send(command, options));
      const settings = Object.fromEntries(Object.entries(output).filter(([key]) => !READ_ONLY.includes(key)));
      return { member: fromSchedule(output, droppedFrom(output)), settings: settings as UpdateScheduleInput };
    } catch (error) {
      if (awsErrorName(error) === 'ResourceNotFoundException') return null;
      throw error;
    }
  }

  /** A policy or a KMS key may deny some schedules and not others, so a denial waits until all have been tried. */
  async function readAll(identities: readonly Name[], data: LiveData): Promise<void> {
    const failures: unknown[] = [];
    const isFatal = (error: unknown): boolean => toProblem(error).code !== 'access-denied';
    await pLimit(READS_AT_ONCE).map(identities, async (identity) => {
      if (failures.some(isFatal)) return;
      try {
        const found = await get(identity);
        if (found) data.add(found.member);
        data.family({ kind: 'scheduler-schedule', identity }).isComplete = true;
      } catch (error) {
        if (failures.length === 0 || isFatal(error)) failures.unshift(error);
      }
    });
    if (failures.length > 0) throw failures[0];
  }

  return {
    readAll,

    // A listing has no expression, so each schedule takes a call of its own.
    async readEvery(data) {
      const names: Name[] = [];
      const pages = aws.pages('scheduler:ListSchedules', (NextToken, options) =>
        client.send(new ListSchedulesCommand({ MaxResults: 100, NextToken }), options),
      );
      for await (const { Schedules = [] } of pages)
        names.push(
          ...Schedules.map(({ GroupName = 'default', Name = '' }) => ({ group: GroupName, name: Name })),
        );
      await readAll(names, data);
    },

    async readOne(identity) {
      const found = await get(identity);
      if (!found) return null;
      const {
        member: { values, arn },
        settings,
      } = found;
      return {
        values,
        arn,
        whole: Buffer.from(`${JSON.stringify(settings, null, 2)}\n`),
        async write(sent) {
          const command = new UpdateScheduleCommand(retimed(settings, sent));
          await aws.call('scheduler:UpdateSchedule', (options) =>
            client.send(command, options).catch(hidingInput(command.input)),
          );
        },
      };
    },

    async create({ name }, values, whole) {
      if (!whole)
        throw new SchedfixError(
          'invalid-journal',
          `The run names no backup of the schedule ${name}. Restore the data folder as schedfix wrote it.`,
        );
      const command = new CreateScheduleCommand(
        retimed(JSON.parse(whole.toString()) as UpdateScheduleInput, values),
      );
      await aws.call('scheduler:CreateSchedule', (options) =>
        client.send(command, options).catch(hidingInput(command.input)),
      );
    },

    async delete({ group, name }) {
      const command = new DeleteScheduleCommand({ GroupName: group, Name: name });
      await aws.call('scheduler:DeleteSchedule', (options) => client.send(command, options));
    },
  };
}
