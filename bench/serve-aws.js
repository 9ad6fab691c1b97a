// A process that serves the tests' fake AWS, with a network's delay.
// It answers a message with the numbers of calls and writes since the last one.
import { setTimeout as sleep } from 'node:timers/promises';
import { padded } from './inputs.js';
import { actionsOf, placeOf, stateOf } from './services.js';
import { importTestSupport } from './test-support.js';

const { dir, bucket, stateFiles = [], s3Millis = 0, otherMillis = 0 } = JSON.parse(process.argv[2]);
const { startFakeAws } = await importTestSupport(dir);
const aws = await startFakeAws({ putMillis: 0 });

/** Puts a fleet's states in S3, and gives their URLs. */
function fillBucket({ states, bytesEach, accounts }) {
  const filler = JSON.parse(
    padded(stateOf('', actionsOf('', placeOf(0, 1))), bytesEach).text,
  ).resources.slice(2);
  return Array.from({ length: states }, (_, index) => {
    const [service, place] = [`service-${index}`, placeOf(index, accounts)];
    const state = stateOf(service, actionsOf(service, place));
    aws.seedState(state);
    // Only a scan that has really compared with the live values can find this.
    if (index % 10 === 0)
      aws
        .at(place)
        .targetActions.update({ name: 'daily', resourceId: `service/main/${service}` }, { endTime: null });
    const key = `${service}/terraform.tfstate`;
    aws.s3.put(
      'states',
      key,
      JSON.stringify({ ...state, resources: [...state.resources, ...filler] }, null, 2),
    );
    return `${aws.url}/states/${key}`;
  });
}

const urls = bucket ? fillBucket(bucket) : [];
for (const file of stateFiles) aws.seedState(file);
if (s3Millis || otherMillis)
  aws.before({}, ({ service }) => sleep(service === 's3' ? s3Millis : otherMillis));

process.on('message', () => process.send({ writes: aws.writes().length, calls: aws.calls.splice(0).length }));
process.on('disconnect', () => process.exit());
process.send({ env: aws.env(), urls });
