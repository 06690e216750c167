/** Follows the transcript of whichever conversation a pane's agent has open. */
import type {Follow, Recap} from '../../agents/recap.js';
import type {PaneRecord} from '../../workspace/records.js';
import type {TranscriptReader} from './sleeper.js';
import type {PaneStatus} from './status.js';

export interface TranscriptHost {
  readonly record: PaneRecord;
  readonly status: PaneStatus;
  readonly watch: TranscriptReader | undefined;
  readonly sleeper: {readonly reader: TranscriptReader | undefined};
}

interface Followed {
  id: string;
  watch: object;
  follow: Follow;
  /** How things stood when the transcript was last looked for. */
  sought?: string;
  recap?: Recap;
}

export class FollowedTranscript {
  #followed: Followed | undefined;

  constructor(
    private readonly pane: TranscriptHost,
    private readonly conversationChanged: () => void,
  ) {}

  get isFollowed(): boolean {
    return this.#followed !== undefined;
  }

  /** What was last read, which stays after the agent has ended. */
  get recap(): Recap | undefined {
    const followed = this.#followed;
    return followed?.id === this.pane.record.handle?.id ? followed?.recap : undefined;
  }

  /** Finding a transcript is slow, so without `mayHaveMoved` that waits for a sign of news. */
  async read({mayHaveMoved}: {mayHaveMoved: boolean}): Promise<void> {
    const {record, status} = this.pane;
    const followed = this.#follow();
    const sign = `${status.current} ${String(record.handle?.recorded)}`;
    if (!followed) return;
    followed.recap = await followed.follow({mayHaveMoved: mayHaveMoved || sign !== followed.sought});
    followed.sought = sign;
  }

  #follow(): Followed | undefined {
    const {record, sleeper, watch = sleeper.reader} = this.pane;
    const [before, id] = [this.#followed, record.handle?.id];
    if (!watch) return undefined;
    if (before && before.id === id && before.watch === watch) return before;
    if (before && before.id !== id) this.conversationChanged();
    const follow = id === undefined ? undefined : watch.run.driver.follow?.(id, watch.run.agentStore);
    return (this.#followed =
      id === undefined || !follow
        ? undefined
        : {id, watch, follow, recap: before?.id === id ? before.recap : undefined});
  }
}
