// Puts a real agent on a sandbox's PATH, set up to start with no dialog and to talk to the mock model.
import {createHash} from 'node:crypto';
import {existsSync, mkdirSync, rmSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as delay} from 'node:timers/promises';
import {fileURLToPath} from 'node:url';
import {Sandbox} from '../../support/sandbox.js';
import {until} from '../../support/until.js';
import {MockModel} from './mock-model.js';

const PROGRAMS = fileURLToPath(new URL('../programs/node_modules', import.meta.url));

/** For the agents that need a newer Node than Reprise does. It is there only if the one in use is too old. */
const NEWER_NODE = join(PROGRAMS, '../node/bin/node');

const REAPING_MS = 3000;
/** How long a key gets to show its effect, before it counts as ignored. */
const KEY_MS = 2000;

/**
 * Agents tell the model the date, and some add a message when it changes, so two requests that a test compares would
 * differ across midnight. In this zone it is between 06:00 and 18:00. The names have the sign reversed, as in POSIX.
 */
const daytimeZone = () => (new Date().getUTCHours() < 12 ? 'Etc/GMT-6' : 'Etc/GMT+6');

/** Without the spaces and the box that wrapping puts into a line. */
const squeezed = text => text.replace(/[\s\u2500-\u259f]/g, '');

function link(box, name, path = `.bin/${name}`) {
  symlinkSync(join(PROGRAMS, path), join(box.bin, name));
}

function useNewerNode(box) {
  if (!existsSync(NEWER_NODE)) return;
  rmSync(join(box.bin, 'node'));
  symlinkSync(NEWER_NODE, join(box.bin, 'node'));
}

function openCode(box, url, path) {
  link(box, 'opencode', `${path}/bin/opencode.exe`);
  const mock = {
    npm: '@ai-sdk/openai-compatible',
    options: {baseURL: `${url}/v1`, apiKey: 'dummy'},
    models: {mock: {}},
  };
  box.write(
    '../.config/opencode/opencode.json',
    JSON.stringify({
      $schema: 'https://opencode.ai/config.json',
      model: 'mock/mock',
      share: 'disabled',
      provider: {mock},
    }),
  );
  for (const feature of ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'])
    box.env[`OPENCODE_DISABLE_${feature}`] = '1';
  // Each launch would otherwise spend seconds on its catalogue of models, and on trying to install its plugin kit.
  box.env.OPENCODE_MODELS_PATH = box.write('../no-models.json', '{}');
  mkdirSync(box.path('../.config/opencode/node_modules'));
  box.write(
    '../.config/opencode/package-lock.json',
    JSON.stringify({packages: {'': {dependencies: {'@opencode-ai/plugin': '*'}}}}),
  );
}

const QUIET = {
  general: {enableAutoUpdate: false, enableAutoUpdateNotification: false},
  privacy: {usageStatisticsEnabled: false},
};

/** The user's own hook, which adds a byte to a file at each prompt. */
const OWN_HOOK = 'printf x >> "$HOME/hook-ran"';
const hooksOn = event => ({hooks: {[event]: [{hooks: [{type: 'command', command: OWN_HOOK}]}]}});

/** What Codex writes to config.toml when the user accepts a hook. */
function codexTrust() {
  const hook = {
    event_name: 'user_prompt_submit',
    hooks: [{async: false, command: OWN_HOOK, timeout: 600, type: 'command'}],
  };
  return `sha256:${createHash('sha256').update(JSON.stringify(hook)).digest('hex')}`;
}

const SET_UP = {
  claude(box, url) {
    link(box, 'claude');
    box.write('../.claude/settings.json', JSON.stringify(hooksOn('UserPromptSubmit')));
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
    link(box, 'codex');
    const lines = [
      'model = "gpt-6.1-sol"',
      'model_provider = "mock"',
      'check_for_update_on_startup = false',
      `model_providers.mock = {name = "mock", base_url = "${url}/v1", wire_api = "responses"}`,
      `hooks.UserPromptSubmit = [{hooks = [{type = "command", command = '${OWN_HOOK}'}]}]`,
      `hooks.state."${box.home}/.codex/config.toml:user_prompt_submit:0:0".trusted_hash = "${codexTrust()}"`,
      'analytics.enabled = false',
      'feedback.enabled = false',
      // Left on, a launch without --no-daemon copies 400 MB into the home and leaves two daemons.
      'features = {daemon_auto_start = false, daemon_updates = false}',
      `projects."${box.project}".trust_level = "trusted"`,
    ];
    box.write('../.codex/config.toml', `${lines.join('\n')}\n`);
  },

  gemini(box, url) {
    link(box, 'gemini');
    box.write(
      '../.gemini/settings.json',
      JSON.stringify({
        ...QUIET,
        ...hooksOn('BeforeAgent'),
        security: {auth: {selectedType: 'gemini-api-key'}},
        model: {name: 'gemini-2.5-flash'},
      }),
    );
    Object.assign(box.env, {
      GEMINI_API_KEY: 'dummy',
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
    });
  },

  copilot(box, url) {
    link(box, 'copilot');
    box.write(
      '../.copilot/hooks/mine.json',
      JSON.stringify({version: 1, hooks: {userPromptSubmitted: [{type: 'command', bash: OWN_HOOK}]}}),
    );
    box.write('../.copilot/config.json', JSON.stringify({trustedFolders: [box.project]}));
    Object.assign(box.env, {
      // It unpacks 235 MB at its first launch, which need not be once for each home.
      COPILOT_PKG_CACHE_HOME: join(PROGRAMS, '.cache/copilot'),
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: 'mock',
      COPILOT_AUTO_UPDATE: 'false',
    });
  },

  opencode1: (box, url) => openCode(box, url, 'opencode-ai'),
  opencode2: (box, url) => openCode(box, url, '@opencode/cli'),

  qwen(box, url) {
    link(box, 'qwen');
    useNewerNode(box);
    box.write('../.qwen/settings.json', JSON.stringify({...QUIET, ...hooksOn('UserPromptSubmit')}));
    Object.assign(box.env, {OPENAI_API_KEY: 'dummy', OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: 'mock'});
  },

  pi(box, url) {
    link(box, 'pi');
    box.write(
      '../.pi/agent/extensions/mine.js',
      `import {execSync} from 'node:child_process';\nexport default pi => pi.on('agent_start', () => void execSync('${OWN_HOOK}'));\n`,
    );
    useNewerNode(box);
    const mock = {baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: 'dummy', models: [{id: 'mock'}]};
    box.write('../.pi/agent/models.json', JSON.stringify({providers: {mock}}));
    box.write('../.pi/agent/settings.json', JSON.stringify({defaultProvider: 'mock', defaultModel: 'mock'}));
    Object.assign(box.env, {PI_OFFLINE: '1', PI_TELEMETRY: '0'});
  },
};

/** Claude Code knows of quotas and limits only with a subscription. */
export function withSubscription({env}) {
  delete env.ANTHROPIC_AUTH_TOKEN;
  env.CLAUDE_CODE_OAUTH_TOKEN = 'dummy';
}

/** `say` takes a turn in a pane, and resolves to the prompts that the model was sent for it. */
export async function withRealAgents(t, ...agents) {
  const model = await MockModel.start(t);
  const box = new Sandbox(t);
  box.env.TZ = daytimeZone();
  // A power cut leaves no zombies. Copilot takes one for a live owner, so this gives init a while to reap them.
  const crash = box.crash.bind(box);
  box.crash = async () => {
    await crash();
    if (agents.includes('copilot')) await delay(REAPING_MS);
  };
  for (const agent of agents) SET_UP[agent](box, model.url);
  const status = (pane, statuses) =>
    box.ask('wait', '-t', pane, '--status', statuses, '--timeout', '90').catch(async cause => {
      throw new Error(`${cause.message}\n${await box.ask('capture', '-t', pane)}`, {cause});
    });
  /** Gives a prompt, and waits only until the model has it. */
  const hear = async (pane, prompt) => {
    await status(pane, 'idle,done');
    const timesShown = async () =>
      squeezed(await box.ask('capture', '-t', pane).catch(() => '')).split(squeezed(prompt)).length;
    const timesBefore = await timesShown();
    await box.ask('send', '-t', pane, '--enter', prompt);
    // On a starved machine Gemini, Copilot and OpenCode can drop what they are sent, or take the Enter for part of it.
    const again = setInterval(async () => {
      // Text that is shown may also have been submitted, and to send it again would make a second turn.
      const isShown = (await timesShown()) > timesBefore;
      if (!isShown) await box.attempt('send-keys', '-t', pane, 'C-u', 'BSpace', 'C-u');
      if (model.turn(prompt)) return;
      if (isShown) await box.attempt('send-keys', '-t', pane, 'Enter');
      else await box.attempt('send', '-t', pane, '--enter', prompt);
    }, 11_000);
    await until(
      () => model.turn(prompt),
      async () => `the model to hear "${prompt}":\n${await box.run('capture', '-t', pane)}`,
    ).finally(() => clearInterval(again));
  };
  const say = async (pane, prompt) => {
    await hear(pane, prompt);
    await status(pane, 'done');
    return model.turn(prompt);
  };
  /** Presses a key until `isTaken`, since an agent ignores keys for a moment after it has opened a dialog. */
  const answer = async (pane, key, isTaken = async () => (await box.pane(pane)).status !== 'blocked') => {
    let pressedAt = 0;
    await until(
      async () => {
        if (await isTaken()) return true;
        if (Date.now() - pressedAt < KEY_MS) return false;
        await box.ask('send-keys', '-t', pane, key);
        pressedAt = Date.now();
        return false;
      },
      async () => `pane ${pane} to take ${key}:\n${await box.ask('capture', '-t', pane)}`,
    );
  };
  /** Agents write a turn a little after they end it. */
  const recorded = (id, count) =>
    until(async () => {
      const shown = await box.ask('show', '--json', id).then(JSON.parse, () => undefined);
      return shown?.turns?.length === count && shown.turns.at(-1).answer && shown;
    });
  /** A crash must wait for this if the turns are to be resumed, since it takes what the agent has not yet written. */
  const stored = async (pane, count) =>
    recorded(await until(async () => (await box.pane(pane)).conversation), count);
  /** Listing first brings every record up to date, in place of the second that a crash may cost. */
  const crashAndRevive = async env => {
    await box.ask('list');
    await box.crash();
    await box.run('revive', {env});
  };
  /** Waits until a pane's row of the overview passes a check, and resolves to it. */
  const row = async (pane, check = () => true) => {
    let found;
    await until(
      async () =>
        (found = JSON.parse(await box.ask('overview', '--json')).find(({id}) => id === pane)) && check(found),
      async () => `${check} of ${JSON.stringify(found)}:\n${await box.ask('capture', '-t', pane)}`,
    );
    return found;
  };
  return {box, model, row, hear, say, answer, status, recorded, stored, crashAndRevive};
}
