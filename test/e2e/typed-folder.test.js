import {mkdirSync, rmSync, symlinkSync} from 'node:fs';
import {needing} from '../support/needing.js';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

/** `~/link` leads to the project, which has a folder `web`. `there` runs a command as a shell in the link would. */
function withLink(t) {
  const box = new Sandbox(t);
  const link = box.path('../link');
  mkdirSync(box.path('web'));
  symlinkSync(box.project, link);
  return {box, link, there: {cwd: link, env: {PWD: link}}};
}

let asked = 0;
async function pwdOf(box, pane) {
  const answer = new RegExp(`^${++asked}=(.*)=$`, 'm');
  await box.enter(pane, `echo; echo "${asked}=$PWD="`);
  return answer.exec(await box.captured(pane, answer))[1];
}

async function changeFolder(box, pane, line, folder) {
  await box.enter(pane, line);
  await until(async () => (await box.pane(pane)).cwd === folder);
}

test('panes that start through a link have it in $PWD, also after a crash, and the project is the real folder', async t => {
  const {box, link, there} = withLink(t);
  await box.run('-d', there);
  await box.run('split');
  await box.run('new-tab', there);
  await box.run('new-tab', '--cwd', 'web', there);
  await box.run('new-tab', {env: {PWD: box.project}});
  const all = () => Promise.all(['%1', '%2', '%3', '%4', '%5'].map(pane => pwdOf(box, pane)));
  const typed = [link, link, link, `${link}/web`, box.project];
  t.deepEqual(await all(), typed);
  t.like(await box.json('workspaces'), {length: 1, 0: {project: box.project}});
  t.like(await box.pane('%4'), {cwd: box.path('web')});
  await box.crash();
  await box.run('-d');
  t.deepEqual(await all(), typed);
});

test('-C, --cwd, a layout and the keys keep the link too', async t => {
  const {box, link} = withLink(t);
  const layout = box.write('../two.json', JSON.stringify({tabs: [{}, {cwd: 'web'}]}));
  const terminal = await box.attach({args: ['-C', 'link', '--layout', layout], cwd: box.home});
  terminal.keys('C-b', 'c');
  await until(() => box.pane('%3'));
  terminal.keys('C-b', '%');
  await until(() => box.pane('%4'));
  await box.run('split', '-t', '%1', '--cwd', '~/link/web');
  t.deepEqual(await Promise.all(['%1', '%2', '%3', '%4', '%5'].map(pane => pwdOf(box, pane))), [
    link,
    `${link}/web`,
    link,
    link,
    `${link}/web`,
  ]);
});

test('an agent is told the link, and its conversation is filed under the real folder', async t => {
  const {box, link, there} = withLink(t);
  box.installAgents();
  const pane = await box.run('new-tab', '--agent', 'claude', there);
  await box.prompt(pane, 'apple');
  await box.crash();
  await box.run('-d');
  await box.captured(pane, 'earlier: apple');
  t.like(await box.pane(pane), {cwd: box.project, launch: {outcome: 'resumed'}});
  t.deepEqual(
    box.launches.map(({env}) => env.PWD),
    [link, link],
  );
});

test('a $PWD that names another folder, or a link that has since been turned away, is not passed on', async t => {
  const {box, link, there} = withLink(t);
  await box.run('-d', there);
  await box.run('new-tab', '--cwd', '.', {cwd: box.path('web'), env: {PWD: link}});
  t.is(await pwdOf(box, '%2'), box.path('web'));
  await box.run('stop');
  rmSync(link);
  symlinkSync(box.path('web'), link);
  await box.run('-d');
  t.is(await pwdOf(box, '%1'), box.project);
});

for (const shell of ['bash', 'zsh', 'fish']) {
  needing(shell)(`${shell}: a split and a revival follow cd through a link, and out of it`, async t => {
    const box = new Sandbox(t);
    const [real, link] = [box.path('../disk/my data'), box.path('my link')];
    mkdirSync(`${real}/deep`, {recursive: true});
    symlinkSync(real, link);
    box.write('../.zshrc', '');
    box.configure({shell});
    await box.run('-d');
    await changeFolder(box, '%1', 'cd my\\ link/', real);
    await changeFolder(box, '%1', 'cd deep', `${real}/deep`);
    t.is(await pwdOf(box, await box.run('split', '-t', '%1')), `${link}/deep`);
    await changeFolder(box, '%1', `cd '${real}'`, real);
    await box.run('stop');
    await box.run('-d');
    t.deepEqual([await pwdOf(box, '%1'), await pwdOf(box, '%2')], [real, `${link}/deep`]);
  });
}

test("a split that is typed in a pane has that shell's $PWD, however it got there", async t => {
  const {box, link} = withLink(t);
  await box.run('-d');
  await box.enter('%1', 'to=link; cd ../$to && reprise split');
  await until(() => box.pane('%2'));
  t.is(await pwdOf(box, '%2'), link);
});
