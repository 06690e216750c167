// A folder to install into, where every compiler fails and leaves a mark.
import {execFile} from 'node:child_process';
import {cpSync, existsSync, mkdirSync, writeFileSync} from 'node:fs';
import {delimiter, join} from 'node:path';
import {fileURLToPath} from 'node:url';
import {promisify} from 'node:util';
import {scratchFolder} from '../support/scratch-folder.js';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const COMPILERS = ['cc', 'c++', 'gcc', 'g++', 'clang', 'clang++', 'make', 'python', 'python3'];

/** These spare requests to the registry, and change nothing of what a pinned version installs. */
const FEWER_REQUESTS = {
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
};

export class Machine {
  constructor(t) {
    this.root = scratchFolder(t);
    this.prefix = this.#folder('prefix');
    this.mark = join(this.root, 'compiled');
    this.compilers = this.#folder('bin');
    for (const name of COMPILERS)
      writeFileSync(join(this.compilers, name), `#!/bin/sh\ntouch '${this.mark}'\nexit 1\n`, {mode: 0o755});
    this.env = {
      ...process.env,
      ...FEWER_REQUESTS,
      npm_config_prefix: this.prefix,
      PATH: this.compilers + delimiter + process.env.PATH,
    };
  }

  get globalInstallation() {
    return {program: join(this.prefix, 'bin/reprise'), folder: join(this.prefix, 'lib/node_modules/reprise')};
  }

  async run(cwd, file, ...args) {
    return (await promisify(execFile)(file, args, {cwd, env: this.env})).stdout.trim();
  }

  /** The folder of a repository that holds the checkout's files as they are now, committed or not. */
  async clone() {
    const folder = this.#folder('clone');
    const listed = await this.run(
      CHECKOUT,
      'git',
      'ls-files',
      '-z',
      '--cached',
      '--others',
      '--exclude-standard',
    );
    for (const path of listed.split('\0').filter(path => path && existsSync(join(CHECKOUT, path))))
      cpSync(join(CHECKOUT, path), join(folder, path));
    const identity = ['-c', 'user.name=A', '-c', 'user.email=a@example.com', '-c', 'commit.gpgsign=false'];
    for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'All']])
      await this.run(folder, 'git', ...args);
    return folder;
  }

  /** Puts the lock file's packages in npm's cache. Resolves to the variables that have npm install from there alone. */
  async offlineSettings() {
    const folder = this.#folder('fetching');
    for (const name of ['package.json', 'package-lock.json'])
      cpSync(join(CHECKOUT, name), join(folder, name));
    await this.run(folder, 'npm', 'ci', '--ignore-scripts', '--include=dev');
    const setting = name => this.run(folder, 'npm', 'config', 'get', name);
    return {
      ...FEWER_REQUESTS,
      npm_config_offline: 'true',
      npm_config_cache: await setting('cache'),
      npm_config_registry: await setting('registry'),
    };
  }

  #folder(name) {
    mkdirSync(join(this.root, name));
    return join(this.root, name);
  }
}
