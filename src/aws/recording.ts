import { z } from 'zod';
import { cached } from '../model/collections.js';
import { formatPath } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import { parseInstant } from '../model/instant.js';
import { placeKey } from '../model/keys.js';
import type { Scope } from '../model/resource.js';
import type { Instant } from '../model/values.js';
import { LiveData } from './live-data.js';
import { fromGroup, fromGroupSchedule, fromService, fromTarget, fromTargetAction } from './shapes.js';

/** Version 1 of the AWS CLI prints seconds since 1970. */
const time = z.union([z.string(), z.number()]).transform((raw, context) => {
  const date = new Date(typeof raw === 'number' ? raw * 1000 : (parseInstant(raw) ?? NaN));
  if (Number.isNaN(date.getTime()))
    context.addIssue({ code: 'custom', message: 'Expected a time with an offset' });
  return date;
});
const arn = z.string().regex(/^arn:[^:]+:[^:]+:[^:]+:[^:]+:/, 'Expected an ARN');
const size = z.number().int().optional();
const text = z.string().optional();
const action = {
  ScheduledActionName: z.string(),
  ScheduledActionARN: arn,
  StartTime: time.optional(),
  EndTime: time.optional(),
};
const target = { ServiceNamespace: z.string(), ResourceId: z.string(), ScalableDimension: z.string() };
const capacities = { MinCapacity: size, MaxCapacity: size };
const group = { AutoScalingGroupName: z.string(), MinSize: size, MaxSize: size };

const listings = {
  ScheduledUpdateGroupActions: z.array(
    z.object({ ...action, ...group, Recurrence: text, TimeZone: text, DesiredCapacity: size }),
  ),
  ScheduledActions: z.array(
    z.object({
      ...action,
      ...target,
      Schedule: z.string(),
      Timezone: text,
      ScalableTargetAction: z.object(capacities).optional(),
    }),
  ),
  AutoScalingGroups: z.array(
    z.object({
      ...group,
      AutoScalingGroupARN: arn,
      MixedInstancesPolicy: z
        .object({ InstancesDistribution: z.object({ OnDemandBaseCapacity: size }).optional() })
        .optional(),
      SuspendedProcesses: z.array(z.object({ ProcessName: text })).optional(),
    }),
  ),
  ScalableTargets: z.array(
    z.object({
      ...target,
      ...capacities,
      ScalableTargetARN: arn,
      SuspendedState: z.object({ ScheduledScalingSuspended: z.boolean().optional() }).optional(),
    }),
  ),
  services: z.array(
    z.object({
      serviceName: z.string(),
      clusterArn: arn,
      schedulingStrategy: text,
      deploymentController: z.object({ type: text }).optional(),
      deploymentConfiguration: z.object({ minimumHealthyPercent: size, maximumPercent: size }).optional(),
    }),
  ),
};
const recordingSchema = z.object({ ...listings, NextToken: z.string().nullable() }).partial();

function parseRecording(file: string, json: string): z.infer<typeof recordingSchema> {
  const refusal = (cause: string): SchedfixError =>
    new SchedfixError(
      'invalid-recording',
      `${file} ${cause}. Record it with: aws autoscaling describe-scheduled-actions --output json, or the same for application-autoscaling.`,
    );
  let document: unknown;
  try {
    document = JSON.parse(json);
  } catch {
    throw refusal('is not valid JSON');
  }
  const { data, error } = recordingSchema.safeParse(document);
  const issue = error?.issues[0];
  if (issue?.path.length)
    throw refusal(`is not a valid recording (${formatPath(issue.path)}: ${issue.message})`);
  if (!data || !Object.keys(listings).some((key) => key in data))
    throw refusal('is no output of the AWS CLI that schedfix reads');
  return data;
}

/** Live values from saved output of the AWS CLI, for each account and region that its ARNs name. */
export function readRecordings(
  files: readonly { file: string; json: string }[],
  readAt: Instant | null,
): Map<string, { scope: Scope; data: LiveData }> {
  const scopes = new Map<string, { scope: Scope; data: LiveData }>();
  const dataAt = (anyArn: string): LiveData => {
    const [, partition = '', , region = '', account = ''] = anyArn.split(':');
    const scope = { partition, account, region };
    return cached(scopes, placeKey(scope), () => ({ scope, data: new LiveData(readAt) })).data;
  };

  for (const { file, json } of files) {
    const recording = parseRecording(file, json);
    const actions = [
      ...(recording.ScheduledUpdateGroupActions ?? []).map(
        (shape) => [shape.ScheduledActionARN, fromGroupSchedule(shape)] as const,
      ),
      ...(recording.ScheduledActions ?? []).map(
        (shape) => [shape.ScheduledActionARN, fromTargetAction(shape)] as const,
      ),
    ];
    for (const [actionArn, live] of actions) {
      dataAt(actionArn).addAction(live);
      // It may have been filtered to one group or target, so it speaks only for those that it names.
      if (!recording.NextToken) dataAt(actionArn).family(live).isComplete = true;
    }

    const parents = [
      ...(recording.AutoScalingGroups ?? []).map(
        (shape) => [shape.AutoScalingGroupARN, fromGroup(shape)] as const,
      ),
      ...(recording.ScalableTargets ?? []).map(
        (shape) => [shape.ScalableTargetARN, fromTarget(shape)] as const,
      ),
    ];
    for (const [parentArn, parent] of parents)
      dataAt(parentArn).family(parent).parent = { status: 'found', values: parent.values };

    for (const service of recording.services ?? []) {
      const identity = {
        cluster: service.clusterArn.replace(/^.*?:cluster\//, ''),
        name: service.serviceName,
      };
      dataAt(service.clusterArn).setService(identity, { status: 'found', values: fromService(service) });
    }
  }
  return scopes;
}
