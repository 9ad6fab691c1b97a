import type { Call, Operations } from '../call.js';
import type { Region } from '../region.js';
import { json } from '../wire/json.js';
import type { Protocol } from '../wire/protocol.js';
import { query } from '../wire/query.js';
import { restS3 } from '../wire/rest-s3.js';
import { restScheduler } from '../wire/rest-scheduler.js';
import { applicationAutoScaling } from './application-auto-scaling.js';
import { dynamodb } from './dynamodb.js';
import { ecs } from './ecs.js';
import { groupSchedules } from './group-schedules.js';
import { groups } from './groups.js';
import { rules } from './rules.js';
import { s3Buckets } from './s3-buckets.js';
import { s3Objects } from './s3-objects.js';
import { scheduler, schedulerAlsoNeeds } from './scheduler.js';
import { sts } from './sts.js';

interface ServiceDefinition {
  protocol: Protocol;
  operations: Operations;
  alsoNeeds?: (call: Call, region: Region) => Call['alsoNeeds'];
}

const SERVICES: Record<string, ServiceDefinition> = {
  'application-autoscaling': { protocol: json('1.1'), operations: applicationAutoScaling },
  autoscaling: { protocol: query, operations: { ...groups, ...groupSchedules } },
  dynamodb: { protocol: json('1.0'), operations: dynamodb },
  ecs: { protocol: json('1.1'), operations: ecs },
  events: { protocol: json('1.1'), operations: rules },
  s3: { protocol: restS3, operations: { ...s3Buckets, ...s3Objects } },
  scheduler: { protocol: restScheduler, operations: scheduler, alsoNeeds: schedulerAlsoNeeds },
  sts: { protocol: query, operations: sts },
};

/** Looks a service up by the name that its requests are signed for. */
export function serviceNamed(name: string): ServiceDefinition {
  return SERVICES[name] ?? { protocol: query, operations: {} };
}
