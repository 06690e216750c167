import {keyName, parseKey} from '../../dist/base/input.js';
import {KEYBOARD_LAYOUTS, US_KEYS} from '../../dist/base/keyboard-layout-table.js';
import {LatinKeys} from '../../dist/base/latin-keys.js';
import test from '../support/serial.js';

/** The names of the Latin keys that `keys`, which are separated by spaces, stand for. */
function latin(keys, {env = {}, typed = '', layout = 'auto'} = {}) {
  const latinKeys = new LatinKeys(env);
  latinKeys.noteTyped(typed);
  return keys.replace(/\S+/g, key => keyName(latinKeys.inPlaceOf(parseKey(key), layout)));
}

/** The letters in the places of C, B and D. */
const PLACES = {
  Russian: ['с', 'и', 'в'],
  Greek: ['ψ', 'β', 'δ'],
  Hebrew: ['ב', 'נ', 'ג'],
  Arabic: ['ؤ', 'ﻻ', 'ي'],
  Persian: ['ز', 'ذ', 'ی'],
  Thai: ['แ', 'ิ', 'ก'],
  Korean: ['ㅊ', 'ㅠ', 'ㅇ'],
  Zhuyin: ['ㄏ', 'ㄖ', 'ㄎ'],
  Armenian: ['չ', 'զ', 'գ'],
  Georgian: ['ც', 'ბ', 'დ'],
  Hindi: ['म', 'व', '्'],
  Kana: ['ソ', 'コ', 'シ'],
};

for (const [language, letters] of Object.entries(PLACES)) {
  test(`${language} has C-c, C-b and C-d with nothing set`, t => {
    const each = spell => letters.map(spell).join(' ');
    t.is(latin(each(letter => `C-${letter}`)), 'C-c C-b C-d');
    t.is(latin(each(letter => `C-M-${letter}`)), 'C-M-c C-M-b C-M-d');
    t.is(
      latin(
        each(letter => `C-S-${letter}`),
        {typed: letters.join('')},
      ),
      'C-S-C C-S-B C-S-D',
    );
  });
}

test('a letter that only one layout of its script has is found there', t => {
  t.is(latin('C-і C-ї C-ў C-љ'), 'C-s C-] C-o C-q');
});

test('a letter that needs Shift stands for the shifted key', t => {
  t.is(latin('Ы Э ฉ C-S-ฉ ㅃ'), 'S " C C-S-C Q');
});

test('the keys of Latin layouts stay as they are', t => {
  const keys = 'C-c C-ö C-é C-ß C-ı C-ğ C-ł C-ơ C-ạ C-µ C-€ C-/ C-Left Space 日 😀';
  t.is(latin(keys, {typed: 'привет', layout: 'ru'}), keys);
});

test('the letters typed lately tell layouts of one script apart', t => {
  t.is(latin('C-ц C-б C-с', {typed: 'Здраво, како је?'}), 'C-c C-b C-s');
  t.is(latin('C-ц C-и C-с', {typed: `како је? ${'теперь мы пишем по-русски '.repeat(3)}`}), 'C-w C-b C-c');
  t.is(latin('C-ё C-с', {typed: 'өнөөдөр үү', env: {LANG: 'mn_MN.UTF-8'}}), 'C-c C-v');
  t.is(latin('C-ز C-د', {typed: 'مرحبا كيف حالك'}), 'C-. C-]');
  t.is(latin('C-ز C-د', {typed: 'سلام، خوبی؟'}), 'C-c C-n');
  t.is(latin('C-چ C-ب', {typed: 'آپ کیسے ہیں'}), 'C-c C-b');
});

test('the locale decides where the letters do not', t => {
  t.is(latin('C-ъ C-ф', {typed: 'здравей', env: {LANG: 'bg_BG.UTF-8'}}), 'C-c C-b');
  t.is(latin('C-ц', {env: {LC_ALL: 'sr_RS@latin', LANG: 'ru_RU.UTF-8'}}), 'C-c');
  t.is(latin('C-с', {typed: 'это мы', env: {LANG: 'sr_RS.UTF-8'}}), 'C-c');
  t.is(latin('C-च', {env: {LANG: 'ne_NP'}}), 'C-c');
});

test('the setting decides for its own letters, and other scripts still work', t => {
  t.is(latin('C-ц C-б C-ψ', {typed: 'это мы', layout: 'ru(phonetic)'}), 'C-c C-b C-c');
});

test('no layout has more keys than the keyboard, or a character that takes two places', t => {
  for (const [name, {plain, shifted = ''}] of Object.entries(KEYBOARD_LAYOUTS)) {
    t.true(Math.max(plain.length, shifted.length) <= US_KEYS.plain.length, name);
    t.regex(plain + shifted, /^[ \u0370-\ud7ff\ue000-\uffff]+$/, name);
  }
});
