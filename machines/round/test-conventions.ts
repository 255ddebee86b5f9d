import { matchPaths } from './path-patterns.ts';

const anywhere = (patterns: string[]): string[] => patterns.map((pattern) => `**/${pattern}`);

/** Tests, with their fixtures and snapshots. A unit may add new ones. */
export const TEST_FILES = [
  ...anywhere([
    '{test,tests,Tests,__tests__,e2e,cypress,*.Tests,androidTest}/**',
    '{testdata,test-data,test_data,fixtures,__fixtures__,__snapshots__}/**',
    '*.{test,spec,test-d,cy}.*',
    '*{_test,_tests,_spec,_unittest,-test}.*',
    '{test_,test-}*.*',
    '{test,tests}.*',
    '*{Test,Tests,Spec,IT}.{java,kt,scala,groovy,cs,fs,swift,php,m}',
    '*.{snap,golden,bats,feature}',
  ]),
  'spec/**',
  't/**/*.t',
];

/** What decides which tests run, and how. A new one could switch tests off, so it is not kept either. */
export const RUNNER_CONFIGURATION = anywhere([
  '{vitest,vite,jest,playwright,cypress,ava,babel,web-test-runner}.config.*',
  '{vitest,jest}.{setup,workspace,projects}.*',
  '{karma,wdio}.conf.*',
  'setupTests.*',
  '{.mocharc,.taprc,.nycrc,.c8rc,.babelrc,.swcrc}{,.*}',
  '{jasmine.json,node.config.json,bunfig.toml}',
  '{.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.cjs}',
  '__mocks__/**',
  '{conftest.py,pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,noxfile.py,.coveragerc}',
  '{sitecustomize.py,usercustomize.py}',
  '.cargo/config{,.toml}',
  '.config/nextest.toml',
  '{.rspec,spec_helper.rb,rails_helper.rb,test_helper.*}',
  '{phpunit.xml,phpunit.xml.dist,*.runsettings,junit-platform.properties}',
  '{run-tests,run_tests,runtests}{,.*}',
]);

const MAKE = anywhere(['{Makefile,makefile,GNUmakefile}', '*.mk']);
const CMAKE = anywhere(['CMakeLists.txt', '*.cmake', 'CMakePresets.json']);
const GRADLE = anywhere(['*.gradle', '*.gradle.kts', 'gradle.properties', 'gradlew', 'gradle/wrapper/**']);
const MAVEN = anywhere(['pom.xml', 'mvnw', '.mvn/**']);

/** The files that tell each build program how to run the tests. */
export const BUILD_FILES: ReadonlyMap<string, string[]> = new Map([
  ['make', MAKE],
  ['gmake', MAKE],
  ['cmake', CMAKE],
  ['ctest', CMAKE],
  ['gradle', GRADLE],
  ['gradlew', GRADLE],
  ['mvn', MAVEN],
  ['mvnw', MAVEN],
  ['just', anywhere(['{justfile,Justfile,.justfile}'])],
  ['task', anywhere(['{Taskfile,taskfile}.{yml,yaml}'])],
  ['rake', anywhere(['{Rakefile,rakefile}', '*.rake'])],
  ['meson', anywhere(['meson.build'])],
  ['ninja', anywhere(['build.ninja'])],
  ['bazel', anywhere(['{BUILD,BUILD.bazel,.bazelrc}'])],
  ['sbt', anywhere(['build.sbt'])],
  ['ant', anywhere(['build.xml'])],
  ['zig', anywhere(['build.zig'])],
  ['turbo', anywhere(['turbo.json'])],
  ['tsc', anywhere(['tsconfig*.json'])],
]);

export const isTestFile = matchPaths(TEST_FILES);
