import {existsSync, readFileSync, renameSync, symlinkSync} from 'node:fs';
import {AgentSandbox} from '../../support/agent-sandbox.js';
import {isAlive} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

/** Installs a Vibe 2 that runs `probe` when it is asked for its version. */
function installProbed(box, probe) {
  box.install(
    'vibe',
    `#!/bin/sh\nif [ "$1" = --version ]; then ${probe}; else echo stand-in "$@"; exec cat; fi\n`,
  );
}

const UNFIT = [
  ['aider', {version: 'aider 0.34.0'}, 'Aider 0.34.0 is too old to resume, which needs version >=0.35.0'],
  ['command-code', {version: 'dev'}, 'the version of Command Code could not be read (it printed no version)'],
  ['codai', {help: 'Options: --config'}, 'this Codai has no --data-dir, which resuming needs'],
];

for (const [agent, changes, reason] of UNFIT) {
  test(`an agent is Fresh, and gets no flag of Reprise's, when ${reason}`, async t => {
    const box = new AgentSandbox(t);
    box.reinstall(agent, changes);
    const pane = await box.open(agent);
    await box.say(pane, 'apple');
    await box.crashAndRevive();
    t.is(await box.say(pane, 'again'), 'again');
    t.deepEqual((await box.pane(pane)).launch, {outcome: 'fresh', reason});
    t.false(box.launches.some(({args}) => args.some(arg => arg.startsWith('-'))));
  });
}

test('a conversation outlasts a downgrade, and returns with the upgrade', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('aider');
  await box.say(pane, 'apple');
  await box.crashAndRevive(() => box.reinstall('aider', {version: 'aider 0.30.0'}));
  t.regex((await box.pane(pane)).launch.reason, /too old/);
  await box.crashAndRevive(() => box.reinstall('aider'));
  t.is(await box.say(pane, 'again'), 'apple, again');
});

test('an older Copilot resumes with only the flags that it has', async t => {
  const box = new AgentSandbox(t);
  box.reinstall('copilot', {version: '0.0.400'});
  const pane = await box.open('copilot');
  await box.say(pane, 'apple');
  await box.crashAndRevive();
  t.is(await box.say(pane, 'again'), 'apple, again');
});

test('a version is asked for once, across servers, until the program changes', async t => {
  const box = new AgentSandbox(t);
  const install = version => installProbed(box, `echo ${version} | tee -a ~/probes`);
  install('2.1.0');
  await Promise.all([box.open('vibe'), box.open('vibe')]);
  await box.crashAndRevive();
  await box.json('list');
  install('2.2.0');
  await box.open('vibe');
  t.is(readFileSync(box.path('../probes'), 'utf8'), '2.1.0\n2.2.0\n');
});

test('a probe that hangs holds up neither the screen nor other panes, and is ended', async t => {
  const box = new AgentSandbox(t);
  installProbed(box, 'echo $$ > ~/pid; mv ~/pid ~/probe; exec sleep 600');
  const terminal = await box.attach();
  const pane = await box.run('new-tab', '-d', '--agent', 'vibe');
  await until(() => existsSync(box.path('../probe')));
  const probe = Number(readFileSync(box.path('../probe'), 'utf8'));
  terminal.keys('echo $((6 * 7))', 'Enter');
  await terminal.shows(/^42$/m);
  t.like(await box.json('list'), [{status: 'unknown'}, {status: 'starting', pid: null}]);
  t.true(isAlive(probe));
  await box.captured(pane, /^stand-in$/m);
  t.regex(await box.run('info', '-t', pane), /Fresh, because the version .* \(--version took too long\)/);
  await until(() => !isAlive(probe));
});

test("an agent that is too slow to tell its version has its npm package's, and keeps its conversation", async t => {
  const box = new AgentSandbox(t);
  const [link, standIn] = [`${box.bin}/copilot`, box.path('../copilot')];
  renameSync(link, standIn);
  const script = `#!/bin/sh\n[ "$1" = --version ] && exec sleep 600\nexec '${standIn}' "$@"\n`;
  symlinkSync(box.write('../package/bundle/copilot.js', script, {mode: 0o755}), link);
  box.write('../package/bundle/package.json', JSON.stringify({version: '0.1.0', bin: 'other.js'}));
  box.write(
    '../package/package.json',
    JSON.stringify({version: '1.0.90', bin: {copilot: 'bundle/copilot.js'}}),
  );
  const pane = await box.open('copilot');
  await box.say(pane, 'apple');
  await box.crashAndRevive();
  t.is(await box.say(pane, 'again'), 'apple, again');
  t.like(
    (await box.json('agents')).find(({id}) => id === 'copilot'),
    {version: '1.0.90'},
  );
});

if (process.platform === 'linux') {
  test("a probe holds no pane's pty", async t => {
    const box = new AgentSandbox(t);
    installProbed(box, 'ls -l /proc/$$/fd > ~/descriptors; echo 2.1.0');
    await box.run('-d');
    await box.open('vibe');
    const descriptors = readFileSync(box.path('../descriptors'), 'utf8');
    t.regex(descriptors, / 0 -> /);
    t.notRegex(descriptors, /ptmx|pts/);
  });
}

test('reprise agents lists what is installed, what works, and why the rest does not', async t => {
  const box = new AgentSandbox(t);
  box.reinstall('aider', {version: '0.20.0'});
  box.declare({gemini: {command: 'no-such-gemini'}, mine: {command: 'mine'}});
  const listed = Object.fromEntries((await box.json('agents')).map(agent => [agent.id, agent]));
  t.like(listed, {
    claude: {installed: true, version: '2.1.358', resume: true, followsSwitches: 'at once', status: true},
    aider: {installed: true, version: '0.20.0', resume: false, followsSwitches: null},
    gemini: {installed: false, path: null, version: null, resume: true, reason: null},
    amp: {followsSwitches: 'at exit', tested: []},
    mine: {installed: true, resume: false, reason: 'agents.json gives mine no resume strategy'},
  });
  const table = await box.run('agents');
  t.regex(table, /^AGENT +INSTALLED +RESUME +SWITCHES +STATUS +TRANSCRIPTS +BRANCH +HEADLESS$/m);
  t.regex(table, /^claude +2\.1\.358 +assigned-id +at once +yes /m);
  t.regex(table, /^aider: Aider 0\.20\.0 is too old/m);
});
