// Each suite has three tests that run and one that is always skipped. The state decides what `doubles` does.
// `broken` keeps the file of `adds` and `doubles` from loading, and `replaced` gives `doubles` another name.

const pick = (state, choices) => choices[state] ?? '';
const subject = (state) => (state === 'replaced' ? 'other' : 'doubles');

export const rust = (state) => ({
  'Cargo.toml': '[workspace]\nmembers = ["core", "shell"]\nresolver = "2"\n',
  'core/Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
  'core/src/lib.rs': `${state === 'green' ? '\n\n' : ''}/// \`\`\`
/// assert_eq!(sums::one(), 1);
/// \`\`\`
pub fn one() -> u8 { 1 }
#[test] fn adds() { println!("running 2 tests\\ntest result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out"); }
#[test] #[ignore = "slow"] fn later() {}`,
  'shell/Cargo.toml': '[package]\nname = "shell"\nversion = "0.1.0"\nedition = "2021"\n',
  'shell/tests/whole.rs': `#[test] ${pick(state, { skipped: '#[ignore]' })} fn ${subject(state)}() {
    ${pick(state, { red: 'panic!("not twice")', exit: 'std::process::exit(0)', broken: 'syntax error' })} }`,
});

export const go = (state) => ({
  'go.mod': 'module example.com/sums\n\ngo 1.20\n',
  'a/a_test.go': `package a
import ("testing"; "syscall")
var _ = syscall.Exit
func Test_adds(t *testing.T) { print("no line break"); t.Log("\\n=== RUN   TestInner\\n--- FAIL: TestInner (0.00s)\\nFAIL\\tinner\\t0.1s") }
func Test_${subject(state)}(t *testing.T) {
  ${pick(state, { red: 't.Fatal("not twice")', skipped: 't.Skip()', exit: 'syscall.Exit(0)', broken: 'missing()' })} }`,
  'b/b_test.go': `package b
import "testing"
func Test_halves(t *testing.T) { t.Parallel(); t.Run("later", func(t *testing.T) { t.Skip() }) }`,
  'c/c.go': 'package c\n',
});

export const python = (state) => ({
  'test_a.py': `import os, unittest
${pick(state, { broken: 'import missing' })}
class Sums(unittest.TestCase):
    def test_adds(self):
        """Has a description."""
    def test_${subject(state)}(self):
        ${pick(state, { red: 'self.fail("not twice")', skipped: 'self.skipTest("no")', exit: 'os._exit(0)' }) || 'pass'}
`,
  'test_b.py': `import unittest
class Parts(unittest.TestCase):
    def test_halves(self): pass
    @unittest.skip("slow")
    def test_later(self): pass
`,
});

export const javascript =
  (head = '', todo = "it.todo('some day');") =>
  (state) => ({
    'package.json': '{}',
    'test/a.test.js': `${head} ${pick(state, { broken: "require('./missing');" })}
describe('sums', () => {
  it('adds', () => { console.log('ok'); });
  it${pick(state, { skipped: '.skip' })}('${subject(state)}', () => {
    ${pick(state, { red: "throw new Error('not twice');", exit: 'process.reallyExit(0);' })} });
});`,
    'test/b.test.js': `${head} it('ignores foo.test.js', () => {}); it.skip('later', () => {}); ${todo}`,
  });

export const cmake = (state) => ({
  'CMakeLists.txt': `cmake_minimum_required(VERSION 3.21)
project(sums NONE)
enable_testing()
add_test(NAME adds COMMAND printf "1..1\\\\nnot ok 1\\\\n1 failed in 0.01s\\\\n")
add_test(NAME ${subject(state)} COMMAND ${state === 'broken' ? './missing' : `sh run.sh`} WORKING_DIRECTORY \${CMAKE_SOURCE_DIR})
add_test(NAME halves COMMAND true)
add_test(NAME later COMMAND true)
set_tests_properties(${subject(state)} PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(later PROPERTIES DISABLED TRUE)
`,
  'run.sh': pick(state, { red: 'echo not twice; exit 1', skipped: 'exit 77', exit: 'kill -s KILL $PPID' }),
});

const DEBIAN_JARS = '/usr/share/maven-repo';
const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

export const java = (state) => ({
  'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>sums</artifactId><version>1</version>
    <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
    <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
    <build><plugins>${plugin('resources', '3.3.0')}${plugin('compiler', '3.10.1')}${plugin('surefire', '2.22.3')}</plugins></build></project>`,
  '.mvn/maven.config': `--offline\n-Dmaven.repo.local=${DEBIAN_JARS}\n`,
  'settings.gradle': "rootProject.name = 'sums'\n",
  'build.gradle': `plugins { id 'java' }
    dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }`,
  'src/test/java/SumsTest.java': `import org.junit.*;
public class SumsTest {
  @BeforeClass public static void load() { ${pick(state, { broken: 'throw new IllegalStateException();' })} }
  @Test public void adds() {}
  @Test ${pick(state, { skipped: '@Ignore' })} public void ${subject(state)}() {
    ${pick(state, { red: 'Assert.fail("not twice");', exit: 'System.exit(0);' })} }
}`,
  'src/test/java/PartsTest.java': `import org.junit.*;
public class PartsTest { @Test public void halves() {} @Test @Ignore public void later() {} }`,
});
