export { markOf } from '../evaluate/yaml.js';
