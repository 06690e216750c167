/**
 * What a host may ask of this machine. Each thing is allowed once, and only while a command runs whose own words call
 * for it. A file is the one that those words name: no path ever comes from the host.
 */
import {mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {basename, join, resolve} from 'node:path';
import {Failure, messageOf} from '../../base/failure.js';
import {spelledOut} from '../../base/printable.js';
import {expandHome} from '../../platform/paths.js';
import type {Request} from '../../protocol/messages.js';
import type {Invocation} from '../../protocol/parse-command.js';
import {routeOf} from '../../protocol/routes.js';
import {readText} from '../../settings/json-file.js';
import {isLayoutPath} from '../../settings/layout-sources.js';
import {writeNew} from '../../storage/durable-file.js';
import {editFile, editText, visit} from '../outside-programs.js';

interface User {
  /** The terminal is the user's again while `work` runs. */
  lendTerminal<Value>(work: () => Value): Value;
  confirm(question: string): Promise<unknown>;
  /** Resolves to all of standard input, in base64. */
  stdin(): Promise<string>;
}

interface Grant {
  kind: Request['kind'];
  file?: string;
  /** A comment in another encoding does a tmux.conf no harm. */
  lossy?: boolean;
}

/** `edited` is what the user has written, which must outlast a command that fails. */
type Granted = Grant & {isUsed?: boolean; edited?: {name: string; content: Buffer}};

function grantFor(invocation: Invocation): Grant | undefined {
  const {route, operands} = routeOf(invocation);
  const {flags} = invocation;
  if ('stdin' in flags || (route === 'report' && 'event' in flags)) return {kind: 'stdin'};
  const layout = 'layout' in flags && typeof flags.layout === 'string' ? flags.layout : '';
  switch (route) {
    case 'attach':
      return isLayoutPath(layout) ? {kind: 'read-file', file: layout} : undefined;
    case 'import':
    case 'import-tmux':
      return {kind: 'read-file', file: operands[0], lossy: route === 'import-tmux'};
    case 'canvas file':
      return {kind: 'read-file', file: operands[1]};
    case 'export':
      return {kind: 'write-file', file: operands[1]};
    case 'canvas edit':
    case 'canvas note':
    case 'canvas branch':
      return operands.length <= {'canvas note': 1, 'canvas branch': 2, 'canvas edit': 3}[route]
        ? {kind: 'edit'}
        : undefined;
    case 'review edit':
      return {kind: 'edit-copy', file: operands[0]};
    case 'canvas visit':
      return {kind: 'visit'};
    default:
      return undefined;
  }
}

function inNewFolder(name: string, content: Buffer): {folder: string; path: string} {
  const folder = mkdtempSync(join(tmpdir(), 'reprise-edit-'));
  writeFileSync(join(folder, name), content);
  return {folder, path: join(folder, name)};
}

export class HostRequests {
  /** The host has been given something, so its command has begun. */
  hasAnswered = false;
  readonly #granted = new Set<Granted>();

  constructor(
    private readonly host: string,
    private readonly user: User,
  ) {}

  async during<Value>(invocation: Invocation, run: () => Promise<Value>): Promise<Value> {
    const granted: Granted | undefined = grantFor(invocation);
    if (!granted) return run();
    this.#granted.add(granted);
    try {
      return await run();
    } catch (error) {
      if (!granted.edited) throw error;
      const {path} = inNewFolder(granted.edited.name, granted.edited.content);
      throw new Failure(`${messageOf(error)}; what you wrote is kept in ${path}`);
    } finally {
      this.#granted.delete(granted);
    }
  }

  async answer(request: Request): Promise<unknown> {
    const {host, user} = this;
    const granted = [...this.#granted].find(({kind, isUsed}) => kind === request.kind && !isUsed);
    if (!granted) throw new Failure(`${host} asked for what the command did not offer (${request.kind})`);
    granted.isUsed = this.hasAnswered = true;
    switch (request.kind) {
      case 'stdin':
        return user.stdin();
      case 'read-file': {
        const path = this.#pathOf(granted);
        const text = readText(path, granted);
        if (text === undefined)
          throw new Failure(`there is no file ${path}; for one on the host, write ${host}:PATH`);
        return text;
      }
      case 'write-file': {
        const path = this.#pathOf(granted);
        await writeNew(path, request.text);
        return path;
      }
      case 'edit': {
        const text = user.lendTerminal(() => editText(request.text));
        granted.edited = {name: 'node.md', content: Buffer.from(text)};
        return text;
      }
      case 'edit-copy':
        return this.#editCopy(granted, request);
      case 'visit':
        return this.#visit(request.target);
      default:
        return null;
    }
  }

  #pathOf({file}: Grant): string {
    if (file === undefined || file.startsWith(`${this.host}:`))
      throw new Failure(`${this.host} asked for a file that the command did not name`);
    return resolve(expandHome(file));
  }

  #editCopy(granted: Granted, {base64, line}: {base64: string; line: number}): string {
    // The name gives the editor its syntax. One such as .exrc would be the editor's own settings.
    const name = `copy-${basename(granted.file ?? '')
      .replace(/:[\d-]+$/, '')
      .replace(/[^\w.-]/g, '_')
      .slice(-100)}`;
    const before = Buffer.from(base64, 'base64');
    const {folder, path} = inNewFolder(name, before);
    try {
      this.user.lendTerminal(() => editFile({path, line}));
      const content = readFileSync(path);
      if (!content.equals(before)) granted.edited = {name, content};
      return content.toString('base64');
    } finally {
      rmSync(folder, {recursive: true, force: true});
    }
  }

  /** The host chooses the address, so the user sees it first, and nothing but a browser is started. */
  async #visit(target: string): Promise<true | null> {
    const url = /^https?:\/\//i.test(target) && URL.canParse(target) ? new URL(target).href : undefined;
    if (!url)
      throw new Failure(`${spelledOut(target)} is on ${this.host}, and only a web address is opened here`);
    return (await this.user.confirm(`Open ${url}?`)) ? visit(url) : null;
  }
}
