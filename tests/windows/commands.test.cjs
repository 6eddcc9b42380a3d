// How a command is found and started, and what it is given.
'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const path = require('node:path');
const { test, after } = require('node:test');
const { Program, Store, binary, cleanEnv, endAll, newFolder, node, read, work } = require('./tools.cjs');

after(endAll);
const showArguments = 'console.log(JSON.stringify([process.env.TEXT, ...process.argv.slice(1)]))';

test('arguments, variables, names and folders keep their text', async () => {
  const words = ['größe 锁 😀', '', 'a"b', 'c:\\a b\\', '\\"', '%PATH%', '*', 'a\nb'];
  const holder = await new Store().run(['größe/锁'], [node, '-e', showArguments, '--', ...words], { env: { TEXT: 'é😀' } }).exits(0);
  assert.deepStrictEqual(JSON.parse(holder.out), ['é😀', ...words]);
  assert.match(holder.err, /Acquired "größe\/锁" on file:\/\/\/[A-Z]:\//);
});

test('names that Windows allows in no file are locks like any other', async () => {
  const store = new Store();
  const names = ['a:b', 'a?b', 'con.x', 'nul'];
  for (const name of names) await store.start(['acquire', name]).exits(0);
  const { out } = await store.start(['status', '--json']).exits(0);
  assert.deepStrictEqual(JSON.parse(out).map((lock) => lock.name).sort(), names);
});

test('the default store is in the profile, whatever HOME says', async () => {
  await new Program(binary, ['acquire', 'deploy'], { env: { HOME: newFolder() } }).exits(0);
  await new Program(binary, ['run', '-n', 'deploy', '--', work]).exits(75);
  assert.ok(fs.existsSync(path.join(cleanEnv.USERPROFILE, '.local/state/holdfast/deploy@holdfast')));
});

test('a folder with no drive is refused', async () => {
  const refused = await new Program(binary, ['status', '--store', 'file:///locks']).exits(64);
  assert.match(refused.err, /file:\/\/\/C:\/locks/);
});

test('an exit code keeps all its bits, and a shared one stays a failure', async () => {
  const store = new Store();
  await store.run(['deploy'], [node, '-e', 'process.exit(3010)']).exits(3010);
  await store.start(['once', 'build', '--', node, '-e', 'process.exit(256)']).exits(255);
  assert.match((await store.start(['status', 'build']).exits(0)).out, /exit code 255/);
});

test('a batch file is found on PATH, and no argument becomes a command', async () => {
  const store = new Store();
  const [tools, cwd] = [newFolder(), newFolder()];
  fs.writeFileSync(path.join(tools, 'show'), '#!/bin/sh');
  fs.writeFileSync(path.join(tools, 'show.cjs'), showArguments.replace('slice(1)', 'slice(2)'));
  fs.writeFileSync(path.join(tools, 'show.cmd'), '@"%NODE%" "%~dp0show.cjs" %*\r\n');
  const options = { cwd, env: { PATH: tools, NODE: node, TEXT: 'text' } };
  const words = ['a&mkdir', 'x & mkdir made', '|mkdir made', '>made', '(a)', 'k=v', '!TEXT!', 'a b\\', ''];
  const holder = await store.run(['deploy'], ['show', ...words], options).exits(0);
  assert.deepStrictEqual(JSON.parse(holder.out), ['text', ...words]);
  for (const word of ['"&mkdir made', '%TEXT%', 'a\nmkdir made']) {
    for (const program of ['show', path.join(tools, 'show.cmd. ')])
      assert.match((await store.run(['deploy'], [program, word], options).exits(126)).err, /batch file/);
  }
  assert.deepStrictEqual(fs.readdirSync(cwd), []);
  await store.isFree();
});

test('a program in the working directory has to be named by a path', async () => {
  const [store, cwd] = [new Store(), newFolder()];
  fs.writeFileSync(path.join(cwd, 'deploy.cmd'), '@echo deployed');
  assert.match((await store.run(['deploy'], ['deploy'], { cwd }).exits(127)).err, /write \.\\deploy/);
  assert.match((await store.run(['deploy'], ['./deploy'], { cwd }).exits(0)).out, /deployed/);
});

test('-c gives cmd the line as it was written', async () => {
  const cwd = newFolder();
  await new Store().start(['run', 'deploy', '-c', 'echo "a & b">out && exit 7'], { cwd }).exits(7);
  assert.strictEqual(read(path.join(cwd, 'out')).trim(), '"a & b"');
});

test('credentials come from a credential_process in the profile', async (context) => {
  const home = newFolder();
  const helper = path.join(home, 'get keys.cmd');
  fs.writeFileSync(helper, '@echo {"Version":1,"AccessKeyId":"%1","SecretAccessKey":"dummy"}\r\n');
  fs.mkdirSync(path.join(home, '.aws'));
  fs.writeFileSync(path.join(home, '.aws', 'config'), `[default]\r\nregion = eu-west-1\r\ncredential_process = "${helper}" DUMMYKEY\r\n`);
  let signature = '';
  const server = require('node:http').createServer((request, reply) => {
    signature = request.headers.authorization;
    reply.writeHead(403).end();
  });
  context.after(() => server.close());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const store = `s3://locks?endpoint=http://127.0.0.1:${server.address().port}`;
  await new Program(binary, ['status', '--store', store, 'deploy'], { env: { USERPROFILE: home } }).exits(77);
  assert.match(signature, /Credential=DUMMYKEY\/\d+\/eu-west-1/);
});
