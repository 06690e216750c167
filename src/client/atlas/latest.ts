/** The answer to the latest of many questions. One is asked at a time, so a held key does not queue up hundreds. */
export class Latest<Question, Answer> {
  #wanted: Question | undefined;
  #known: {question: Question; answer: Answer | undefined} | undefined;
  #asking = false;

  constructor(
    private readonly ask: (question: Question) => Promise<Answer>,
    private readonly answered: () => void,
  ) {}

  /** The last answer that came, which may be to an earlier question. */
  get last(): Answer | undefined {
    return this.#known?.answer;
  }

  /** Returns undefined until the answer has come, and if it failed. Questions are compared by identity. */
  get(question: Question): Answer | undefined {
    this.#wanted = question;
    if (this.#known?.question === question) return this.#known.answer;
    if (!this.#asking) void this.#run(question);
    return undefined;
  }

  async #run(question: Question): Promise<void> {
    this.#asking = true;
    this.#known = {question, answer: await this.ask(question).catch(() => undefined)};
    this.#asking = false;
    if (this.#wanted !== undefined) this.get(this.#wanted);
    this.answered();
  }
}
