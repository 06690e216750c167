// Puts a real agent on a sandbox's PATH, set up to start with no dialog and to talk to the mock model.
import {symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';
import {Sandbox} from '../../support/sandbox.js';
import {until} from '../../support/until.js';
import {MockModel} from './mock-model.js';

const PROGRAMS = fileURLToPath(new URL('../programs/node_modules', import.meta.url));

const SET_UP = {
  claude(box, url) {
    symlinkSync(join(PROGRAMS, '.bin/claude'), join(box.bin, 'claude'));
    box.write(
      '../.claude.json',
      JSON.stringify({
        hasCompletedOnboarding: true,
        projects: {[box.project]: {hasTrustDialogAccepted: true}},
      }),
    );
    Object.assign(box.env, {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    });
  },

  codex(box, url) {
    symlinkSync(join(PROGRAMS, '.bin/codex'), join(box.bin, 'codex'));
    const lines = [
      'model = "gpt-6.1-sol"',
      'model_provider = "mock"',
      'check_for_update_on_startup = false',
      `model_providers.mock = {name = "mock", base_url = "${url}/v1", wire_api = "responses"}`,
      'analytics.enabled = false',
      'feedback.enabled = false',
      // Left on, a launch without --no-daemon copies 400 MB into the home and leaves two daemons.
      'features = {daemon_auto_start = false, daemon_updates = false}',
      `projects."${box.project}".trust_level = "trusted"`,
    ];
    box.write('../.codex/config.toml', `${lines.join('\n')}\n`);
  },
};

/** `say` takes a turn in a pane, and resolves to the prompts that the model was sent for it. */
export async function withRealAgents(t, ...agents) {
  const model = await MockModel.start(t);
  const box = new Sandbox(t);
  for (const agent of agents) SET_UP[agent](box, model.url);
  const status = async (pane, statuses) => {
    const {status, stderr} = await box.attempt('wait', '-t', pane, '--status', statuses, '--timeout', '90');
    if (status !== 0) throw new Error(`${stderr}${await box.run('capture', '-t', pane)}`);
  };
  const say = async (pane, prompt) => {
    await status(pane, 'idle,done');
    await box.run('send', '-t', pane, '--enter', prompt);
    await until(
      () => model.turn(prompt),
      async () => `the model to hear "${prompt}":\n${await box.run('capture', '-t', pane)}`,
    );
    await status(pane, 'done');
    return model.turn(prompt);
  };
  return {box, model, say, status};
}
