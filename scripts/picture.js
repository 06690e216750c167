// Writes docs/picture.svg from the screen of the built program, with real agents and the mock model in it.
import {writeFileSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {runWithLoopbackOnly} from './loopback-only.js';
import {playScene} from './picture/scene.js';
import {toSvg} from './picture/svg.js';

if (process.env.REPRISE_TEST_AGENTS !== '1')
  process.exit(runWithLoopbackOnly([process.execPath, fileURLToPath(import.meta.url)]));

const teardowns = [];
try {
  const terminal = await playScene({teardown: step => teardowns.unshift(step)});
  const title = 'Reprise: a sidebar of agents on two machines, beside Claude Code asking to edit a file';
  writeFileSync(new URL('../docs/picture.svg', import.meta.url), toSvg(terminal, title));
  console.log(terminal.text);
} finally {
  for (const step of teardowns) await step();
}
