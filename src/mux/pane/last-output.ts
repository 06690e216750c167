/** Keeps the end of what a program has printed, which holds its exit message or its error. */

/** This is enough for an exit message, and too little to reach back into the conversation. */
const LAST_BYTES = 1024;
const LAST_PARTS = 32;

export class LastOutput {
  /** Only the last `LAST_BYTES` of these chunks are read. */
  #parts: Buffer[] = [];
  /** How many bytes of the coming output have been taken already. */
  #takenAhead = 0;

  add(data: Buffer): void {
    const untaken = this.#takenAhead === 0 ? data : data.subarray(this.#takenAhead);
    this.#takenAhead -= data.length - untaken.length;
    if (untaken.length >= LAST_BYTES) this.#parts = [untaken];
    else if (this.#parts.push(untaken) > LAST_PARTS) this.#parts = [this.#bytes()];
  }

  /** `ahead` is output that has been read and not yet added. */
  text(ahead?: Buffer): string {
    return this.#bytes(ahead).toString();
  }

  /** Returns the text and forgets it. `ahead` is passed over when it comes to be added. */
  take(ahead: Buffer): string {
    const text = this.text(ahead);
    [this.#parts, this.#takenAhead] = [[], ahead.length];
    return text;
  }

  clear(): void {
    this.#parts = [];
  }

  #bytes(ahead?: Buffer): Buffer {
    return Buffer.concat(ahead ? [...this.#parts, ahead] : this.#parts).subarray(-LAST_BYTES);
  }
}
