// What wine does not honour. Only the workflow runs this, on Windows itself.
'use strict';

const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test, after } = require('node:test');
const { Job } = require('./runner.cjs');
const { Store, endAll, ifGone, isAlive, newFolder, node, read, tree, treeOf } = require('./tools.cjs');

after(endAll);

test("the runner's second signal, Ctrl-Break, ends a command that ignores the first", async () => {
  const store = new Store();
  const holder = store.run(['deploy'], [node, '-e', `process.on('SIGINT', () => console.log('deaf')); ${tree}`]);
  const ids = await treeOf(holder);
  holder.press();
  await holder.says(/deaf/);
  holder.press('break');
  await holder.exits(130);
  await store.run(['-n', 'deploy'], ifGone(ids)).exits(0);
});

test("only this user may open a keeper's pipe", async () => {
  const job = new Job();
  const lock = await job.uses('', { store: new Store().url, name: 'deploy' }).exits(0);
  const keeper = Object.keys(job.env).find((name) => name.startsWith('HOLDFAST_KEEPER_')).slice(16).replaceAll('_', '-');
  const check = `$pipe = [IO.Pipes.NamedPipeClientStream]::new('holdfast-${keeper}'); $pipe.Connect(5000)
    $pipe.GetAccessControl().Access.IdentityReference.Value -join ','; [Security.Principal.WindowsIdentity]::GetCurrent().Name`;
  const [allowed, user] = spawnSync('powershell', ['-command', check], { encoding: 'utf8' }).stdout.trim().split(/\r?\n/);
  assert.strictEqual(allowed, user);
  assert.ok(user);
  await lock.post().exits(0);
});

test('a record is replaced while someone has it open', async () => {
  const store = new Store();
  await store.isFree();
  const reader = fs.openSync(path.join(store.folder, 'deploy@holdfast'));
  await store.isFree();
  fs.closeSync(reader);
});

test('contenders for a folder never overlap', async () => {
  const [store, cwd] = [new Store(), newFolder()];
  const turn = `fs.mkdirSync('inside'); setTimeout(() => fs.rmdirSync('inside'), 50)`;
  await Promise.all(Array.from({ length: 24 }, () => store.run(['deploy'], [node, '-e', turn], { cwd }).exits(0)));
});

test('links to files and to folders, junctions and long paths are shared', async () => {
  const [store, winner, other, elsewhere] = [new Store(), newFolder(), newFolder(), newFolder()];
  const deep = path.join('z', 'x'.repeat(200), 'y'.repeat(200));
  fs.mkdirSync(path.dirname(path.join(winner, 'out', deep)), { recursive: true });
  for (const file of [path.join(winner, 'out', deep), path.join(elsewhere, 'far')]) fs.writeFileSync(file, 'text');
  fs.symlinkSync('z', path.join(winner, 'out', 'folder'), 'dir');
  fs.symlinkSync('folder', path.join(winner, 'out', 'chain'), 'dir');
  fs.symlinkSync(path.join(winner, 'out', 'z'), path.join(winner, 'out', 'inner'), 'junction');
  fs.symlinkSync(deep, path.join(winner, 'out', 'file'), 'file');
  fs.symlinkSync(elsewhere, path.join(winner, 'out', 'junction'), 'junction');
  for (const cwd of [winner, other, other]) await store.start(['once', '--path=out', 'build', '-c', 'rem'], { cwd }).exits(0);
  for (const name of ['file', deep.replace('z', 'chain'), 'junction/far']) assert.strictEqual(read(path.join(other, 'out', name)), 'text');
  assert.strictEqual(fs.realpathSync.native(path.join(other, 'out', 'inner')), fs.realpathSync.native(path.join(other, 'out', 'z')));
});

for (const shell of ['pwsh', 'powershell', 'cmd', 'bash']) {
  test(`${shell} runs a script, and fails with it`, async () => {
    const step = new Job().uses('', { store: new Store().url, name: 'deploy', shell, run: 'echo größe\nexit 3' });
    // With -command, PowerShell turns every failure of a script into 1.
    await step.exits(/^p/.test(shell) ? 1 : 3);
    // Windows PowerShell reads a script in the system's code page, as it does under the runner.
    assert.match(step.log, shell === 'powershell' ? /^gr.+e\r?$/m : /^größe\r?$/m);
  });
}

test("Git's bash gets its arguments as they were given", async () => {
  const words = ['a\\\\b', 'a "b" \\', '{a,b}', '*', "it's", ''];
  const holder = await new Store().run(['deploy'], ['bash', '-c', 'printf "%s\\n" "$@"', 'bash', ...words]).exits(0);
  assert.deepStrictEqual(holder.out.split('\n'), [...words, '']);
});

test("a script that Git's bash has started is stopped when the job loses its lock", async () => {
  const [store, job] = [new Store(), new Job()];
  const lock = await job.uses('', { store: store.url, name: 'deploy' }).exits(0);
  const step = job.runs('bash', '-c', `bash -c 'echo inner $(cat /proc/$$/winpid); while :; do sleep 1; done'; true`);
  const inner = await step.says(/inner (\d+)/);
  await store.start(['unlock', 'deploy', '--force']).exits(0);
  await step.exits(143);
  await lock.post().exits(76);
  assert.ok(!isAlive(inner));
});
