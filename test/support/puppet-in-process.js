// The features about statuses, limits and the queue, in the test's own process, with an agent that the test plays.
// It has Claude Code's transcript and footer, and keeps each line that it is sent.
import {appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as delay} from 'node:timers/promises';
import {createFeatures} from '../../dist/features/features.js';
import {startWorkspace} from '../../dist/mux/opening.js';
import {parseCommand} from '../../dist/protocol/parse-command.js';
import {routeOf} from '../../dist/protocol/routes.js';
import {runCommand} from '../../dist/server/run.js';
import {Sealer} from '../../dist/storage/sealed.js';
import {muxInProcess} from './mux-in-process.js';
import {until} from './until.js';

export const HOUR = 3600_000;

export async function puppetInProcess(t, settings = {}) {
  const {mux, clock, open, workspace} = await muxInProcess(t);
  const {project} = workspace.record;
  const [command, heardFile] = [join(project, 'puppet'), join(project, 'heard')];
  const resume = {strategy: 'assigned-id', start: ['{id}'], args: ['{id}'], store: '{id}.jsonl'};
  const puppet = {command, driver: 'claude', reportsStatus: true, home: {default: project}, resume};
  mkdirSync(mux.config.folder);
  writeFileSync(command, `#!/bin/sh\necho started\nexec cat >> ${heardFile}\n`, {mode: 0o755});
  writeFileSync(join(mux.config.folder, 'agents.json'), JSON.stringify({puppet}));
  const configure = given => {
    writeFileSync(
      join(mux.config.folder, 'config.json'),
      JSON.stringify({checkpoints: {enabled: false}, ...given}),
    );
    mux.config.reload();
  };
  configure(settings);
  mux.store.sealer = await Sealer.create('a secret for this test alone');
  const features = createFeatures(mux);
  const handlers = Object.assign({}, ...features.map(({commands}) => commands));
  mux.extensions.push(...features);

  const play = {
    mux,
    clock,
    configure,
    open,
    pane: await open({kind: 'agent', agent: 'puppet'}),
    heard: () => (existsSync(heardFile) ? readFileSync(heardFile, 'utf8').split('\n').slice(0, -1) : []),
    print: text => play.pane.print(Buffer.from(text)),
    report: (state, more = '') => play.print(`\x1b]7501;state=${state}${more}\x07`),
    /** Yields a command's results. */
    stream(words, cancelled = new AbortController().signal, ofClient = {}) {
      const invocation = parseCommand(words);
      const client = {caller: {cwd: project, env: {}}, gone: cancelled, notice() {}, ...ofClient};
      return runCommand(handlers, {...invocation, ...routeOf(invocation)}, {mux, client, cancelled});
    },
    async run(...words) {
      let last;
      for await (const result of play.stream(words)) last = result;
      return last;
    },
    row: async () => (await play.run('overview'))[0],
    record(row) {
      const timestamp = new Date(clock.wall()).toISOString();
      appendFileSync(
        join(project, `${play.pane.record.handle.id}.jsonl`),
        `${JSON.stringify({timestamp, ...row})}\n`,
      );
    },
    async footer(text) {
      play.print(`\x1b[H\x1b[2J─────\r\n❯ \r\n─────\r\n  ${text}\r\n`);
      await play.pane.recap.look();
    },
    async begin(prompt = 'work') {
      await clock.advance(10);
      play.report('working');
      play.record({type: 'user', turnOrigin: 'human', message: {content: prompt}});
    },
    /** Types a prompt as the user would, and begins its turn. */
    async prompt(text) {
      play.pane.input.text(text);
      play.pane.input.key({name: 'Enter', mods: 0});
      await play.begin(text);
    },
    async finish(text = 'finished') {
      play.record({type: 'assistant', message: {content: [{type: 'text', text}]}});
      play.report('done');
      await play.pane.refreshRecord({thorough: true});
    },
    /** Ends the turn under way at a limit, and resolves to when that resets. */
    async hitLimit(inMs = HOUR) {
      const resetsAt = Math.ceil((clock.wall() + inMs) / 1000);
      play.record({type: 'assistant', isApiErrorMessage: true, quotaLimits: {status: 'rejected', resetsAt}});
      play.report('error');
      await play.pane.refreshRecord({thorough: true});
      return new Date(resetsAt * 1000).toISOString();
    },
    /** Lets so many seconds pass, with time in each for what waits on the disk or the pty. */
    async pass(seconds) {
      for (let passed = 0; passed < seconds; passed++) {
        await clock.advance(1000);
        do await delay(1);
        while (mux.jobs.find({onRestart: 'wait'}));
      }
    },
    /** Lets time pass until the agent has been sent so many lines. */
    async hears(count) {
      await until(
        async () => (await play.pass(1), play.heard().length >= count),
        () => `${count} lines, not ${play.heard()}`,
      );
      return play.heard();
    },
    async reboot(downMs) {
      const {record} = workspace;
      await mux.workspaceAt(record).stop('');
      clock.suspend(downMs);
      const again = startWorkspace(mux, {env: play.pane.launcher.env, screen: false}, record);
      play.pane = again.pane(play.pane.id);
      await play.pane.launcher.revive();
      await started();
    },
  };
  t.teardown(() => Promise.all(mux.running.map(running => running.stop(''))));
  const started = async () => {
    await until(async () => (await clock.advance(1), play.pane.program?.lastOutput.includes('started')));
    play.report('idle');
    await play.pane.refreshRecord({thorough: true});
  };
  await started();
  return play;
}
