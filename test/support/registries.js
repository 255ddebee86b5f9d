import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, writeFiles } from './scratch.js';
import { webServer } from './servers.js';

// Package registries on loopback. Each package answers 42. With a `token`, they refuse whoever lacks it.

const hash = (kind, bytes, encoding = 'hex') => createHash(kind).update(bytes).digest(encoding);

function holds({ authorization = '' }, token) {
  const basic = Buffer.from(authorization.replace(/^Basic /, ''), 'base64').toString();
  return authorization.endsWith(token) || basic.endsWith(`:${token}`);
}

async function servePages(pagesAt, token) {
  const pages = {};
  const { port, requests } = await webServer(({ url, headers }, response) => {
    if (token && !holds(headers, token))
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="a"' }).end();
    const page = pages[decodeURIComponent(url)];
    const type = url.endsWith('/') ? 'text/html' : 'application/octet-stream';
    response.writeHead(page ? 200 : 404, { 'content-type': type }).end(page);
  });
  const origin = `http://127.0.0.1:${port}`;
  Object.assign(pages, pagesAt(origin));
  return { origin, port, requests };
}

function archive(kind, files) {
  const folder = scratchFolder();
  writeFiles(folder, files);
  if (kind === 'tar') return execFileSync('tar', ['cz', ...Object.keys(files)], { cwd: folder });
  const script = 'import sys, zipfile\nwith zipfile.ZipFile("a.zip", "w") as z: [z.write(n) for n in sys.argv[1:]]';
  execFileSync('/usr/bin/python3', ['-c', script, ...Object.keys(files)], { cwd: folder });
  return readFileSync(join(folder, 'a.zip'));
}

export const serveNpm = (names, token) =>
  servePages(
    (origin) =>
      Object.fromEntries(
        names.flatMap((name) => {
          const manifest = { name, version: '1.0.0' };
          const files = { 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'module.exports = 42' };
          const tarball = archive('tar', files);
          const dist = { tarball: `${origin}/${name}.tgz`, integrity: `sha512-${hash('sha512', tarball, 'base64')}` };
          const versions = { '1.0.0': { ...manifest, dist } };
          return [
            [`/${name}`, JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions })],
            [`/${name}.tgz`, tarball],
          ];
        }),
      ),
    token,
  );

export function servePython(name, token) {
  const [info, file] = [`${name}-1.0.dist-info`, `${name}-1.0-py3-none-any.whl`];
  const wheel = archive('zip', {
    [`${name}.py`]: 'value = 42\n',
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: '',
  });
  const index = `<!DOCTYPE html><a href="/${file}#sha256=${hash('sha256', wheel)}">${file}</a>`;
  return servePages(() => ({ [`/simple/${name}/`]: index, [`/${file}`]: wheel }), token);
}

export const crateManifest = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;

export async function serveCrates(names, token) {
  const pages = names.flatMap((name) => {
    const source = `pub const ${name.toUpperCase()}: i32 = 42;`;
    const crate = archive('tar', {
      [`${name}-1.0.0/Cargo.toml`]: crateManifest(name),
      [`${name}-1.0.0/src/lib.rs`]: source,
    });
    const prefix = name.length === 3 ? `3/${name[0]}` : `${name.slice(0, 2)}/${name.slice(2, 4)}`;
    const entry = { name, vers: '1.0.0', deps: [], features: {}, cksum: hash('sha256', crate) };
    return [
      [`/${name}.crate`, crate],
      [`/${prefix}/${name}`, JSON.stringify(entry)],
    ];
  });
  const config = (origin) => JSON.stringify({ dl: `${origin}/{crate}.crate`, 'auth-required': Boolean(token) });
  const served = await servePages(
    (origin) => ({ '/config.json': config(origin), ...Object.fromEntries(pages) }),
    token,
  );
  return { ...served, address: `sparse+${served.origin}/` };
}

/** Serves `example.com/Answer`, whose capital letter Go has to escape. */
export function serveGo() {
  const [module, at] = ['module example.com/Answer\n', '/example.com/!answer/@v'];
  const zip = archive('zip', {
    'example.com/Answer@v1.0.0/go.mod': module,
    'example.com/Answer@v1.0.0/answer.go': 'package answer\n\nconst Value = 42\n',
  });
  return servePages(() => ({
    [`${at}/list`]: 'v1.0.0\n',
    [`${at}/v1.0.0.info`]: '{"Version":"v1.0.0"}',
    [`${at}/v1.0.0.mod`]: module,
    [`${at}/v1.0.0.zip`]: zip,
  }));
}

/** Serves `example:answer:1` as a jar with one text file, and `example:parent:1` as a POM. */
export function serveMaven(token) {
  const pom = (name, rest) =>
    `<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>${name}</artifactId><version>1</version>${rest}</project>`;
  const files = Object.entries({
    '/example/answer/1/answer-1.pom': pom('answer', ''),
    '/example/answer/1/answer-1.jar': archive('zip', { 'answer.txt': '42' }),
    '/example/parent/1/parent-1.pom': pom('parent', '<packaging>pom</packaging>'),
  });
  const sums = files.map(([path, bytes]) => [`${path}.sha1`, hash('sha1', bytes)]);
  return servePages(() => Object.fromEntries([...files, ...sums]), token);
}
