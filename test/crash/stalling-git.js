// The real git, behind a script that can hang as on a slow disk. An operation that waits for it cannot end before its kill.
import {existsSync, mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {quote} from 'shlex';
import which from 'which';
import {SYSTEM_PATH} from '../support/sandbox.js';

export class StallingGit {
  #folder;

  constructor(box) {
    this.#folder = join(box.root, 'stall');
    const git = quote(which.sync('git', {path: SYSTEM_PATH}));
    box.install(
      'git',
      `#!/bin/sh
stall=${quote(this.#folder)}
[ -e "$stall/when" ] || exec ${git} "$@"
kind=other
if [ "$1" = cat-file ]; then
  cat > "$stall/input$$"
  exec < "$stall/input$$"
  [ -s "$stall/input$$" ] && kind=reading
fi
echo $kind >> "$stall/calls"
calls=$(grep -c '' "$stall/calls") readings=$(grep -c reading "$stall/calls")
read call reading held < "$stall/when"
[ $calls = $call ] || [ "$kind $readings" = "reading $reading" ] || exec ${git} "$@"
[ $held = all ] || awk -v held=$held '{line[NR] = $0} END {for (n = 1; n <= NR - held; n++) print line[n]}' | ${git} "$@"
echo $readings > "$stall/stalled"
exec sleep 600
`,
    );
  }

  /** Undefined until git hangs. */
  get stalled() {
    const path = join(this.#folder, 'stalled');
    const text = existsSync(path) && readFileSync(path, 'utf8');
    return text ? {readings: Number(text)} : undefined;
  }

  /**
   * Counting from now, git hangs at that `call` or at that `reading` of files' contents. In a reading it
   * first gives every file but the last `held`.
   */
  stall({call = 0, reading = 0, held = 'all'}) {
    mkdirSync(this.#folder);
    writeFileSync(join(this.#folder, 'when'), `${call} ${reading} ${held}\n`);
  }

  /** Later calls work again. One that hangs stays so, for Reprise to end. */
  reset() {
    rmSync(this.#folder, {recursive: true, force: true, maxRetries: 5});
  }
}
