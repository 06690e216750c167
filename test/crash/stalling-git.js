// The real git, behind a script that can hang as on a slow disk. An operation that waits for it cannot end before its kill.
import {randomUUID} from 'node:crypto';
import {existsSync, mkdirSync, readFileSync, renameSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {quote} from 'shlex';
import {wrapGit} from '../support/gated-git.js';

export class StallingGit {
  #folder;

  constructor(box) {
    this.#folder = join(box.root, 'stall');
    wrapGit(
      box,
      `stall=${quote(this.#folder)}
[ -e "$stall/when" ] || exec "$git" "$@"
case $1 in
  ls-files | diff-files | update-index | write-tree) kind=step ;;
  cat-file)
    cat > "$stall/input$$"
    exec < "$stall/input$$"
    [ -s "$stall/input$$" ] || exec "$git" "$@"
    kind=reading ;;
  *) exec "$git" "$@" ;;
esac
echo $kind >> "$stall/calls"
read wanted number held < "$stall/when"
[ $kind = $wanted ] && [ $(grep -c $kind "$stall/calls") -ge $number ] || exec "$git" "$@"
[ $held = all ] || awk -v held=$held '{line[NR] = $0} END {for (n = 1; n <= NR - held; n++) print line[n]}' | "$git" "$@"
# Two gits can hang at once, and the second must not empty the file that the test is reading.
grep -c reading "$stall/calls" > "$stall/stalled$$"
mv "$stall/stalled$$" "$stall/stalled"
exec sleep 600`,
    );
  }

  /** Undefined until git hangs. */
  get stalled() {
    const path = join(this.#folder, 'stalled');
    const text = existsSync(path) && readFileSync(path, 'utf8');
    return text ? {readings: Number(text)} : undefined;
  }

  /**
   * Counting from now, git hangs at that `step` of a snapshot or at that `reading` of files' contents. In a reading
   * it first gives every file but the last `held`. Pruning, which may come at any time, is not counted.
   */
  stall({step, reading, held = 'all'}) {
    mkdirSync(this.#folder);
    writeFileSync(join(this.#folder, 'when'), `${step ? `step ${step}` : `reading ${reading}`} ${held}\n`);
  }

  /** Later calls work again. One that hangs stays so, for Reprise to end. */
  reset() {
    // A git may still be writing there, so removing the folder could fail.
    if (existsSync(this.#folder)) renameSync(this.#folder, `${this.#folder}-${randomUUID()}`);
  }
}
