/**
 * Sealed records: XChaCha20-Poly1305, one random nonce each.
 *
 *   version (1 byte) | key id (8) | nonce (24) | ciphertext and tag
 *
 * The context says where a record belongs. It is authenticated and not stored, so a record that
 * was copied to another place does not open there.
 */
import {randomBytes} from 'node:crypto';
import sodium from 'libsodium-wrappers';

const FORMAT_VERSION = 1;
const KEY_ID_BYTES = 8;
const NONCE_BYTES = 24;

/** Tells a key's folder from a stray file, such as a file manager leaves. */
export const isKeyId = (name: string): boolean =>
  name.length === KEY_ID_BYTES * 2 && /^[0-9a-f]+$/.test(name);

export class Sealer {
  readonly #key: Uint8Array;
  readonly #header: Buffer;

  private constructor(readonly secret: string) {
    // Hashing lets a key command print a secret of any length.
    this.#key = sodium.crypto_generichash(32, Buffer.from(secret), null);
    const id = sodium.crypto_generichash(16, 'reprise key id', this.#key).subarray(0, KEY_ID_BYTES);
    this.#header = Buffer.from([FORMAT_VERSION, ...id]);
  }

  static async create(secret: string): Promise<Sealer> {
    await sodium.ready;
    return new Sealer(secret.trim());
  }

  get keyId(): string {
    return this.#header.toString('hex', 1);
  }

  seal(content: string | Buffer, context: string): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const sealed = sodium.crypto_aead_xchacha20poly1305_ietf_encrypt(
      typeof content === 'string' ? Buffer.from(content) : content,
      context,
      null,
      nonce,
      this.#key,
    );
    return Buffer.concat([this.#header, nonce, sealed]);
  }

  /** Every format starts with its version and the key's id, which tells a later one from noise. */
  isNewer(record: Buffer): boolean {
    const [version = 0] = record;
    return version > FORMAT_VERSION && record.toString('hex', 1, this.#header.length) === this.keyId;
  }

  /** Where the next record under this key starts, or the end of `data`. Lets a reader step over damage. */
  findRecord(data: Buffer, from: number): number {
    const found = data.indexOf(this.#header, from);
    return found < 0 ? data.length : found;
  }

  /** Returns undefined for a record that is damaged, belongs elsewhere or has another key. */
  open(record: Buffer, context: string): string | undefined {
    return this.openBytes(record, context)?.toString();
  }

  openBytes(record: Buffer, context: string): Buffer | undefined {
    const start = this.#header.length;
    if (!record.subarray(0, start).equals(this.#header)) return undefined;
    const nonce = record.subarray(start, start + NONCE_BYTES);
    const sealed = record.subarray(start + NONCE_BYTES);
    try {
      const opened = sodium.crypto_aead_xchacha20poly1305_ietf_decrypt(
        null,
        sealed,
        context,
        nonce,
        this.#key,
      );
      return Buffer.from(opened.buffer, opened.byteOffset, opened.length);
    } catch {
      return undefined;
    }
  }
}
