// All of a command's processes are gone before its lock is.
'use strict';

const assert = require('node:assert');
const { test, after } = require('node:test');
const { Store, binary, endAll, eventually, ifGone, isAlive, node, tidies, tree, treeOf, work } = require('./tools.cjs');

after(endAll);
const isDeaf = `process.on('SIGINT', () => {});`;

/** Starts a holder, and then a waiter that fails if any of the holder's tree is left when it starts. */
async function holderAndNext(store, options, code) {
  const holder = store.run([...options, 'deploy'], [node, '-e', code + tree]);
  const next = store.run(['--timeout=40s', 'deploy'], ifGone(await treeOf(holder)));
  await next.says(/Waiting for/);
  return [holder, next];
}

test("a killed holder's grandchild is gone before the next holder starts", async () => {
  const [holder, next] = await holderAndNext(new Store(), ['--lease=6s'], isDeaf);
  holder.kill();
  await next.exits(0);
});

test('if the guard is killed, the tree is killed before the release', async () => {
  const [holder, next] = await holderAndNext(new Store(), [], `console.log('guard', process.ppid);`);
  process.kill(Number(await holder.says(/guard (\d+)/)));
  assert.match((await holder.exits(137)).err, /lock-guard/);
  await next.exits(0);
});

test('if both are killed, the tree dies with them', async () => {
  const [holder, next] = await holderAndNext(new Store(), ['--lease=6s'], `${isDeaf} console.log('guard', process.ppid);`);
  const guard = Number(await holder.says(/guard (\d+)/));
  holder.kill();
  process.kill(guard);
  await next.exits(0);
});

test('Ctrl-C lets the command tidy up, and then releases', async () => {
  const [holder, next] = await holderAndNext(new Store(), [], tidies);
  holder.press();
  assert.match((await holder.exits(5)).out, /tidied/);
  await next.exits(0);
});

test('an evicted command is asked first, and killed after the grace', async () => {
  for (const code of [tidies, isDeaf]) {
    const store = new Store();
    const [holder, next] = await holderAndNext(store, ['--grace=3s'], code);
    await store.start(['unlock', 'deploy', '--force']).exits(0);
    assert.strictEqual((await holder.exits(76)).out.includes('tidied'), code === tidies);
    await next.exits(0);
  }
});

test('a nested command is asked too, and its lock is released', async () => {
  const store = new Store();
  const inner = [binary, 'run', '--store', store.url, 'inner', '--', node, '-e', tidies + tree];
  const holder = store.run(['deploy'], inner);
  const ids = await treeOf(holder);
  await store.start(['unlock', 'deploy', '--force']).exits(0);
  assert.match((await holder.exits(76)).out, /tidied/);
  assert.ok(!ids.some(isAlive));
  await store.isFree('inner');
});

test('what a command leaves on its console is stopped and named', async () => {
  const holder = await new Store().run(['deploy'], [work, 'orphan']).exits(0);
  const orphan = await holder.says(/orphan (\d+)/);
  assert.ok(!isAlive(orphan));
  assert.match(holder.err, new RegExp(`left running.*work \\(${orphan}\\)`));
});

test('a service with no console outlives a command that ends by itself', async () => {
  const store = new Store();
  const holder = await store.run(['deploy'], [work, 'orphan', 'detached']).exits(0);
  const service = await holder.says(/orphan (\d+)/);
  await store.isFree();
  assert.ok(isAlive(service));
  process.kill(Number(service));
  await eventually(() => !isAlive(service), 'the service ended');
});
