/** What has been typed since the last Enter, as far as keys alone can tell. It is never stored. */
import {type Key, keyName, typedText} from '../../base/input.js';

const MAX_LENGTH = 4096;

export class Draft {
  text = '';

  add(text: string): void {
    this.text += text.slice(0, Math.max(0, MAX_LENGTH - this.text.length));
  }

  key(key: Key): void {
    const name = keyName(key);
    if (name === 'BSpace') this.text = this.text.replace(/.$/su, '');
    else if (/^(C-[cu]|Escape)$/.test(name)) this.text = '';
    else if (/^(C-w|M-BSpace)$/.test(name)) this.text = this.text.replace(/\S*\s?$/, '');
    // After any other key the cursor may be anywhere, so what follows need not join what came before.
    else this.add(typedText(key) ?? '\n');
  }

  take(): string {
    const {text} = this;
    this.text = '';
    return text;
  }
}
