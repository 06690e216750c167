// A git that the test can hold at one of its commands, so that something else can happen at just that step.
import {existsSync, readFileSync, rmSync} from 'node:fs';
import {quote} from 'shlex';
import which from 'which';
import {SYSTEM_PATH} from './sandbox.js';
import {until} from './until.js';

/** Puts a git on PATH that runs a shell script, and then the real git, which the script has as `$git`. */
export function wrapGit(box, script) {
  const git = quote(which.sync('git', {path: SYSTEM_PATH}));
  box.install('git', `#!/bin/sh\ngit=${git}\n${script}\nexec "$git" "$@"\n`);
}

export class GatedGit {
  /** Make it before the server first looks for git. */
  constructor(box) {
    this.box = box;
    wrapGit(
      box,
      `gate=${quote(`${box.root}/gate`)}
if [ -e "$gate" ] && read -r command condition < "$gate" && [ "$1" = "$command" ] && eval "$condition"; then
  echo $$ > "$gate.held"
  while [ -e "$gate" ]; do sleep 0.02; done
fi`,
    );
  }

  /** `condition` is shell text, for a command that is to be held only once something has happened. */
  holdAt(command, condition = 'true') {
    rmSync(`${this.box.root}/gate.held`, {force: true});
    this.box.write(`${this.box.root}/gate`, `${command} ${condition}\n`);
  }

  /** Resolves to the pid of the git that is held. */
  held() {
    const file = `${this.box.root}/gate.held`;
    return until(() => existsSync(file) && Number(readFileSync(file, 'utf8')));
  }

  release() {
    rmSync(`${this.box.root}/gate`);
  }
}
