// Agents that ask whatever they are told to.
import {mkdirSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import {Sandbox} from './sandbox.js';

/** It asks each line that it is given as a question, takes the next line for the answer, and says what that was. */
const ASKER = String.raw`#!/bin/sh
report() { printf '\033]7501;state=%s:msg=%s\007' "$1" "$(printf %b "$2" | base64)"; }
report idle
while read -r question; do
  report working; report blocked "$question"
  read -r answer
  report working; echo "answered [$answer] at $(stty size)"; report done "did $answer"
done
`;

export function askers(t, box = new Sandbox(t)) {
  box.install('asker', ASKER);
  box.write(`${box.configDir}/agents.json`, JSON.stringify({asker: {command: 'asker', reportsStatus: true}}));
  const open = async (project = 'shop') => {
    mkdirSync(box.path(`../${project}`), {recursive: true});
    const pane = await box.run(
      'new-tab',
      '--agent',
      'asker',
      ...(project === 'shop' ? [] : ['-C', `../${project}`]),
    );
    await box.ask('wait', '-t', pane, '--status', 'idle');
    return pane;
  };
  const tell = async (pane, line, status) => {
    await box.enter(pane, line);
    await box.ask('wait', '-t', pane, '--status', status);
  };
  const rows = async () => JSON.parse(await box.ask('overview', '--json'));
  return {box, open, tell, rows};
}

/** Keys count for a question only once it has been in view for a moment, and the keys before them have paused. */
export const read = () => delay(600);
