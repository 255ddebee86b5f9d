import { expect, test } from 'vitest';
import { secretsInScript } from '../../../adapters/sandbox/files/settings/script-credentials.ts';

test.each([
  'export RESTIC_PASSWORD=madeup1',
  'PGPASSWORD="madeup1" pg_dump shop',
  'db_pass=madeup1',
  '# API_KEY=madeup1',
  ': "${OWN_TOKEN:-madeup1}"',
  "SECRET_KEY = 'madeup1'",
  'connect({ "password": "madeup1" })',
  "os.environ['OWN_TOKEN'] = 'madeup1'",
  "credentials { password 'madeup1' }",
  'psql postgres://app:madeup1@localhost/shop',
  'backup --password madeup1',
  'backup --password=madeup1 now',
  'mysqldump -u root -pmadeup1 shop',
  'curl -u me:madeup1 https://a.example',
  'curl -H "Authorization: Bearer madeup1" https://a.example',
  'curl -H "X-Api-Key: madeup1" https://a.example',
])('a script holds a credential with %s', (line) => {
  expect(secretsInScript(`#!/bin/sh\n${line}\n`)).toContain('madeup1');
});

test.each([
  'export RESTIC_PASSWORD="$(pass show backup)"',
  'TOKEN=$1',
  'connect(password=password, token=args.token)',
  'TOKEN = os.environ["TOKEN"]',
  'SORT_KEY=name',
  'PASSWORD_FILE=~/.backup',
  'echo "usage: backup --password PASSWORD"',
  'getpass("Password: ")',
  'getpass.getpass("Password?")',
  'ENV_PASSWORD = "DB_PASSWORD"',
  'echo "usage: tool --user=USER --password=PASSWORD"',
  'echo "Set DB_PASSWORD=yourpassword first"',
  'pad_token = "PAD"',
  '# password: "the one for the database"',
  'psql "postgres://app:$PASSWORD@localhost/shop"',
  'git clone ssh://git@a.example/own.git',
])('a script holds none with %s', (line) => {
  expect(secretsInScript(`#!/bin/sh\n${line}\n`)).toEqual([]);
});

test.each(['HUNTER', 'mysecretpassword', 'hunter2?'])('%s is no placeholder', (value) => {
  expect(secretsInScript(`DB_PASSWORD = "${value}"`)).toEqual([value]);
});
