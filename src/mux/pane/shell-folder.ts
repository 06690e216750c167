/** A shell's `$PWD`. The system knows only the resolved folder, so the spelling is taken from what the shell printed. */
import {isAbsolute, resolve} from 'node:path';
import {unescape} from 'node:querystring';
import {expandHome} from '../../platform/paths.js';
import {namesFolder, spelledLike} from '../../platform/typed-path.js';

/** OSC 7, by which a shell reports its folder, and else the echo of a command that changes it. */
const REPORT = /\x1b\]7;[\w-]+:\/\/[^/\x07\x1b]*(\/[^\x07\x1b]*)/g;
const COMMAND = /\b(?:cd|pushd) +(?:"([^"\r]+)"|'([^'\r]+)'|((?:\\.|[^\s;&|])+))/g;
/** Colours and motions lie within an echo, and a title may hold a command that is cut short. */
const SEQUENCE = /\x1b(?:\][^\x07\x1b]*(?:\x07|\x1b\\)?|\[[ -?]*[@-~]|\(?.)/g;

interface ShellEvidence {
  /** The shell's latest output. */
  printed: string;
  /** Its folder is another than at the last look. */
  hasMoved: boolean;
  /** Its `$PWD` at the last look, and at its launch. */
  before: string;
  launched: string;
  home: string | undefined;
}

function lastDestination({printed, before, home}: ShellEvidence): string | undefined {
  const [, double, single, bare] = [...printed.replace(SEQUENCE, '').matchAll(COMMAND)].at(-1) ?? [];
  const operand = double ?? single ?? (bare && expandHome(bare.replace(/\\(.)/g, '$1'), home));
  if (!operand) return undefined;
  // The echo is still there at the next look, and a link to its own folder would then be followed again.
  return !isAbsolute(operand) && before.endsWith(resolve('/', operand)) ? before : resolve(before, operand);
}

/** What was printed counts only if it leads to `folder`, so the result is always one of that folder's names. */
export function shellPwd(folder: string, evidence: ShellEvidence): string {
  const {printed, hasMoved, before, launched} = evidence;
  const reported = [...printed.matchAll(REPORT)].at(-1)?.[1];
  for (const path of [reported && resolve(unescape(reported)), lastDestination(evidence), before])
    if ((path === before && !hasMoved) || namesFolder(path, folder)) return path;
  return [before, launched].map(typed => spelledLike(folder, typed)).find(path => path !== folder) ?? folder;
}
