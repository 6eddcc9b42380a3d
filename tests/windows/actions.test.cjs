// The Actions, through the launcher.
'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const path = require('node:path');
const { test, after } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { Job } = require('./runner.cjs');
const { Store, binary, endAll, eventually, ifGone, isAlive, node, read, tidies, tree, treeOf, work } = require('./tools.cjs');

after(endAll);
const nodeShell = `"${node}" {0}`;

test('main keeps the lock past its lease, and post releases it', async () => {
  const [store, job] = [new Store(), new Job()];
  const lock = await job.uses('', { store: store.url, name: 'größe', lease: '5s' }).exits(0);
  assert.doesNotMatch(lock.log, /::warning/);
  await sleep(7000);
  await store.isBusy('größe');
  assert.match((await lock.post().exits(0)).log, /Released "größe"/);
  await store.isFree('größe');
  await eventually(() => !isAlive(lock.state['keeper-pid']), 'the keeper ended');
});

test('post releases for a keeper that was killed', async () => {
  const [store, job] = [new Store(), new Job()];
  const lock = await job.uses('', { store: store.url, name: 'deploy' }).exits(0);
  process.kill(Number(lock.state['keeper-pid']));
  await lock.post().exits(0);
  await store.isFree();
});

test('the keeper ends with its runner', async () => {
  const job = new Job();
  const lock = await job.uses('', { store: new Store().url, name: 'deploy' }).exits(0);
  assert.ok(isAlive(lock.state['keeper-pid']));
  job.worker.kill();
  await eventually(() => !isAlive(lock.state['keeper-pid']), 'the keeper ended');
});

test('one job acquires, and another releases', async () => {
  const store = new Store();
  const acquire = await new Job().uses('acquire', { store: store.url, name: 'deploy' }).exits(0);
  await acquire.post().exits(0);
  await store.isBusy();
  await new Job().uses('release', { store: store.url, key: acquire.outputs.key }).exits(0);
  await store.isFree();
});

test('setup gives the job a command that runs', async () => {
  const job = new Job();
  const setup = await job.uses('setup', {}).exits(0);
  const command = path.join(read(setup.files.GITHUB_PATH).trim(), 'holdfast.exe');
  assert.match((await job.runs(command, '--version').exits(0)).log, /^holdfast \d/);
});

test('a cancelled wait leaves the queue', async () => {
  const [store, job] = [new Store(), new Job()];
  await store.start(['acquire', 'deploy']).exits(0);
  const lock = job.uses('', { store: store.url, name: 'deploy' });
  await lock.says(/Waiting for/);
  job.cancel();
  await lock.exits(130);
  assert.deepStrictEqual(JSON.parse((await store.start(['status', 'deploy', '--json']).exits(0)).out).waiters, []);
});

test('a cancel stops the script and its tree, and releases', async () => {
  const [store, job] = [new Store(), new Job()];
  const lock = job.uses('', { store: store.url, name: 'deploy', shell: nodeShell, run: tidies + tree });
  const ids = await treeOf(lock);
  job.cancel();
  assert.match((await lock.exits(5)).log, /tidied/);
  await store.run(['-n', 'deploy'], ifGone(ids)).exits(0);
});

test("a cancel spares the keeper, and post stops the step's leftovers before it releases", async () => {
  const [store, job] = [new Store(), new Job()];
  const lock = await job.uses('', { store: store.url, name: 'deploy' }).exits(0);
  const step = job.runs(node, '-e', tree);
  const ids = await treeOf(step);
  job.cancel();
  await eventually(() => step.code !== undefined, 'the step ended');
  ids.push(await (await job.runs(work, 'orphan').exits(0)).says(/orphan (\d+)/));
  const next = store.run(['--timeout=40s', 'deploy'], ifGone(ids));
  assert.ok(isAlive(lock.state['keeper-pid']) && isAlive(ids[1]));
  await lock.post().exits(0);
  await next.exits(0);
});

test("a job that loses its lock has its step's tree stopped, and no other job's", async () => {
  const [store, job, other] = [new Store(), new Job(), new Job()];
  const earlier = await (await job.runs(work, 'orphan').exits(0)).says(/orphan (\d+)/);
  const lock = await job.uses('', { store: store.url, name: 'deploy' }).exits(0);
  const others = await (await other.runs(work, 'orphan').exits(0)).says(/orphan (\d+)/);
  const orphan = await (await job.runs(work, 'orphan').exits(0)).says(/orphan (\d+)/);
  const step = job.runs(node, '-e', tree);
  const ids = [orphan, ...(await treeOf(step))];
  const next = store.run(['--timeout=40s', 'deploy'], ifGone(ids));
  await store.start(['unlock', 'deploy', '--force']).exits(0);
  await step.exits(143);
  assert.match(read(step.files.GITHUB_STATE), /Holdfast stopped this step/);
  await lock.post().exits(76);
  await next.exits(0);
  for (const spared of [earlier, others]) assert.ok(process.kill(Number(spared)));
});

test('a script does not go on when the program that it waits for is stopped', async () => {
  const [store, job] = [new Store(), new Job()];
  const lock = await job.uses('', { store: store.url, name: 'deploy' }).exits(0);
  // As under Git's bash, the script is the step's child, and its program is an orphan.
  const script = path.join(job.workspace, 'script.cjs');
  fs.writeFileSync(script, `
    const orphan = /\\d+/.exec(require('child_process').spawnSync(${JSON.stringify(work)}, ['orphan']).stdout)[0];
    console.log('waiting');
    while ((${isAlive})(orphan));
    require('fs').writeFileSync('went-on', '');`);
  const step = job.runs('cmd', '/c', 'cmd', '/c', 'cmd', '/c', node, 'script.cjs');
  await step.says(/waiting/);
  await store.start(['unlock', 'deploy', '--force']).exits(0);
  await step.exits(143);
  await lock.post().exits(76);
  assert.ok(!fs.existsSync(path.join(job.workspace, 'went-on')));
});

test("a step's own Holdfast is asked to stop, and releases", async () => {
  const [store, job] = [new Store(), new Job()];
  const lock = await job.uses('', { store: store.url, name: 'deploy' }).exits(0);
  const step = job.runs(binary, 'run', '--store', store.url, 'inner', '--', node, '-e', tidies + tree);
  const ids = await treeOf(step);
  await store.start(['unlock', 'deploy', '--force']).exits(0);
  assert.match((await step.exits(5)).log, /tidied/);
  await store.run(['-n', 'inner'], ifGone(ids)).exits(0);
  await lock.post().exits(76);
});

test('run-once runs a cmd script once, and shares its outputs and files', async () => {
  const store = new Store();
  const run = 'mkdir out\\sub\necho text>out\\sub\\a.txt\necho x>out\\a.log\necho tag=v1>>"%GITHUB_OUTPUT%"\necho built';
  const inputs = { store: store.url, key: 'build', shell: 'cmd', path: 'out\\\n!OUT\\*.Log', run };
  const jobs = [new Job(), new Job()];
  for (const job of jobs) fs.mkdirSync(path.join(job.workspace, '.holdfast-unpacking-killed', 'files'), { recursive: true });
  const steps = await Promise.all(jobs.map((job) => job.uses('run-once', inputs).exits(0)));
  assert.deepStrictEqual(steps.map((step) => step.outputs.winner).sort(), ['false', 'true']);
  for (const step of steps) {
    assert.deepStrictEqual([step.outputs.tag, step.outputs.output.trim()], ['v1', 'built']);
    assert.strictEqual(read(path.join(step.job.workspace, 'out', 'sub', 'a.txt')), 'text\r\n');
    assert.strictEqual(fs.existsSync(path.join(step.job.workspace, 'out', 'a.log')), step.outputs.winner === 'true');
    if (step.outputs.winner === 'false') assert.deepStrictEqual(fs.readdirSync(step.job.workspace), ['out']);
    await step.post().exits(0);
  }
});

test('outputs are read as Windows PowerShell writes them', async () => {
  for (const encoding of ['utf8', 'utf16le']) {
    const run = `require('fs').appendFileSync(process.env.GITHUB_OUTPUT, '\\ufefftag=größe\\r\\nnotes<<END\\r\\na\\r\\nEND\\r\\n', '${encoding}')`;
    const step = await new Job().uses('run-once', { store: new Store().url, key: 'build', shell: nodeShell, run }).exits(0);
    assert.deepStrictEqual(JSON.parse(step.outputs.outputs), { tag: 'größe', notes: 'a' });
  }
});

test('each shell is started with the arguments and the script that the runner would give it', async () => {
  const powershell = (name) => [name, /^-command ". '[^']+\.ps1'"$/, "$ErrorActionPreference = 'stop'\r\na\r\nb\r\nif (Test-Path"];
  const cases = [
    [undefined, ...powershell('powershell')],
    ['pwsh', ...powershell('pwsh')],
    [undefined, ...powershell('pwsh')],
    ['bash', 'bash', /^--noprofile --norc -e -o pipefail "[^"]+\.sh"$/, 'a\r\nb\r\n'],
  ];
  const [store, job] = [new Store(), new Job()];
  for (const name of Object.keys(job.env)) if (name.toUpperCase() === 'PATH') job.env[name] = job.workspace;
  for (const [shell, program, line, script] of cases) {
    fs.copyFileSync(work, path.join(job.workspace, `${program}.exe`));
    const step = await job.uses('', { store: store.url, name: 'deploy', run: 'a\r\nb', ...(shell && { shell }) }).exits(0);
    const [, shown, text] = new RegExp(`${program}\\.exe"? (.*)\\n([^]*)`).exec(step.log);
    assert.match(shown, line);
    assert.ok(text.startsWith(script), text);
  }
});
