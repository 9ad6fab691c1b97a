// A process that serves a fleet from the tests' fake AWS, with a network's delay.
// It answers a message with the number of calls since the last one.
import { setTimeout as sleep } from 'node:timers/promises';
import { padded } from './inputs.js';
import { actionsOf, placeOf, stateOf } from './services.js';
import { importTestSupport } from './test-support.js';

const { dir, states, bytesEach, accounts, s3Millis, otherMillis } = JSON.parse(process.argv[2]);
const { startFakeAws } = await importTestSupport(dir);
const aws = await startFakeAws();

const filler = JSON.parse(padded(stateOf('', actionsOf('', placeOf(0, 1))), bytesEach).text).resources.slice(
  2,
);
const keys = Array.from({ length: states }, (_, index) => {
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
  return key;
});
aws.before({}, ({ service }) => sleep(service === 's3' ? s3Millis : otherMillis));

process.on('message', () => process.send(aws.calls.splice(0).length));
process.on('disconnect', () => process.exit());
process.send({ env: aws.env(), urls: keys.map((key) => `${aws.url}/states/${key}`) });
