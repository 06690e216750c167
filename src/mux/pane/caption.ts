import type {GitSummary} from '../../protocol/screen-state.js';

/** The text on a pane's border. Setting any part of it has the border drawn again. */
export class Caption {
  #title = '';
  #task: string | undefined;
  #foreground: string | undefined;
  #git: GitSummary | undefined;
  readonly #tags = new Map<string, string>();

  constructor(private readonly changed: () => void) {}

  /** The title that the program has set. */
  get title(): string {
    return this.#title;
  }

  set title(title: string) {
    this.#title = title;
    this.changed();
  }

  /** What the pane's agent is working towards. It is shown in place of the title. */
  get task(): string | undefined {
    return this.#task;
  }

  set task(task: string | undefined) {
    this.#task = task;
    this.changed();
  }

  /** The name of the program to which the pane's shell has given the terminal. */
  get foreground(): string | undefined {
    return this.#foreground;
  }

  set foreground(name: string | undefined) {
    if (name === this.#foreground) return;
    this.#foreground = name;
    this.changed();
  }

  get git(): GitSummary | undefined {
    return this.#git;
  }

  set git(git: GitSummary | undefined) {
    if (git === this.#git) return;
    this.#git = git;
    this.changed();
  }

  /** Short notes that are shown before the title. */
  get tags(): string[] {
    return [...this.#tags.values()].filter(Boolean);
  }

  /** Each owner has one tag. An empty one is not shown. */
  setTag(owner: string, text: string): void {
    this.#tags.set(owner, text);
    this.changed();
  }
}
