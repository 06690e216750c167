/**
 * The shell text that ssh runs on a host, and how its report reads. Pure. The text is constant: whatever the user gives
 * travels as a message later. It has no single quote, backslash, `!` or line break, so that any login shell passes it on.
 */
import satisfies from 'semver/functions/satisfies.js';
import {PROTOCOL} from '../protocol/messages.js';
import {MARK} from '../protocol/relay.js';
import {NODE_RANGE} from '../storage/version.js';

/** The ways to a PATH: as sshd gives it, as an interactive login has it, and as a login has it that is not interactive. */
const WAYS = ['plain', 'interactive', 'login'] as const;

export type Way = (typeof WAYS)[number];

/** csh takes no other option with -l, so the question is its input. */
const LOGIN = 'echo "$question" | "$SHELL" -l';

const PREFIX = '"$HOME/.local"';

/** Runs `body` with each PATH in turn, until it succeeds. */
const withEachPath = (body: readonly string[]): string =>
  `/bin/sh -c '${[
    `say() { echo; echo "${MARK} $*"; }`,
    `question="echo; echo ${MARK}; printenv PATH"`,
    `answer() { sed -n "/^${MARK}/{n;p;q;}"; }`,
    'say reached',
    `for way in ${WAYS.join(' ')}; do case $way in plain) found=$PATH;; interactive) found=$("$SHELL" -l -i -c "$question" </dev/null 2>/dev/null | answer);; login) found=$(${LOGIN} 2>/dev/null | answer);; esac`,
    `[ -n "$found" ] && (PATH=$found; ${body.join('; ')}) && echo && exit`,
    'done',
    'say failed',
    'cat >/dev/null',
    'echo',
  ].join('; ')}'`;

const SURVEY = [
  'say node $way "$(node --version </dev/null 2>/dev/null)" "$(command -v npm >/dev/null && echo npm)"',
  'exit 1',
];

export const SURVEY_SCRIPT = withEachPath(SURVEY);

export const RELAY_SCRIPT = withEachPath([
  `for program in ${PREFIX}/bin/reprise "$(command -v reprise)"; do [ -x "$program" ] || continue`,
  `"$program" relay ${PROTOCOL} 2>/dev/null && exit`,
  'say found "$("$program" --version </dev/null 2>/dev/null)"',
  'done',
  ...SURVEY,
]);

/** It reads the tarball. The prefix needs no root, and the relay's script looks there whatever the PATH. */
export const installScript = (way: Way): string =>
  withEachPath([
    `[ $way = ${way} ] || exit 1`,
    `folder=$(mktemp -d) && cat >"$folder/reprise.tgz" && npm install --global --prefix ${PREFIX} --ignore-scripts --no-audit --no-fund "$folder/reprise.tgz" >&2 </dev/null`,
    'status=$?',
    'rm -rf "$folder"',
    'say installed $status',
  ]);

export type Report =
  | {is: 'reached' | 'ready' | 'failed'}
  /** A Reprise that did not relay. It tells its protocol only if it has a relay. */
  | {is: 'found'; version: string; protocol: string | undefined}
  | {is: 'node'; way: Way; version: string | undefined; isRecent: boolean; hasNpm: boolean}
  | {is: 'installed'; hasSucceeded: boolean};

const VERSION = /^v?(\d{1,6}\.\d{1,6}\.\d{1,6}[\w.+-]{0,30})$/;

/** Returns undefined for any other line, such as a banner's. */
export function readReport(line: string): Report | undefined {
  const [mark, is, first = '', second = '', third] = line.split(' ');
  if (mark !== MARK) return undefined;
  if (is === 'reached' || is === 'ready' || is === 'failed') return {is};
  if (is === 'installed') return {is, hasSucceeded: first === '0'};
  const [version, way] = [VERSION.exec(first)?.[1], WAYS.find(way => way === first)];
  if (is === 'found' && version) return {is, version, protocol: /^\d{1,6}$/.exec(second)?.[0]};
  if (is !== 'node' || !way) return undefined;
  const node = VERSION.exec(second)?.[1];
  const isRecent = satisfies(node ?? '', NODE_RANGE, {includePrerelease: true});
  return {is, way, version: node, isRecent, hasNpm: third === 'npm'};
}
