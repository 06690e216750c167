import test from '../../support/serial.js';
import {checkEveryState} from '../support/every-state.js';

for (const name of ['claude', 'codex', 'gemini', 'pi'])
  test(`${name}: its row is true in each state that it has`, t => checkEveryState(t, name));
