export interface Finding {
  check: string;
  /** A warning costs a feature, and a failure what Reprise promises. */
  state: 'ok' | 'warning' | 'failed';
  detail: string;
  /** How to mend it. */
  remedy: string | null;
}

export type Verdict = Omit<Finding, 'check'>;

export const ok = (detail: string): Verdict => ({state: 'ok', detail, remedy: null});
export const warning = (detail: string, remedy: string): Verdict => ({state: 'warning', detail, remedy});
export const failed = (detail: string, remedy: string): Verdict => ({state: 'failed', detail, remedy});
