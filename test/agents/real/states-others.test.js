import test from '../../support/serial.js';
import {checkEveryState} from '../support/every-state.js';

for (const name of ['copilot', 'opencode1', 'opencode2', 'qwen'])
  test(`${name}: its row is true in each state that it has`, t => checkEveryState(t, name));
