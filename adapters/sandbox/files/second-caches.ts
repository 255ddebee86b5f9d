import { dirname, join } from 'node:path';
import { namesIn, smallText } from '../parts/paths.ts';
import type { Places } from '../parts/places.ts';
import type { ProjectFiles } from './project.ts';
import { withoutCredentials, withoutProxies } from './settings/credentials.ts';

interface Asker {
  places: Places;
  projectFiles: ProjectFiles;
  env: NodeJS.ProcessEnv;
}

/**
 * The variables with which a tool reads a cache from `lent`, beside its own. Undefined if it cannot. These caches have
 * tens of thousands of files, which would take seconds to link.
 */
export function asSecondCache(cache: string, lent: string, asker: Asker): Record<string, string> | undefined {
  const { places, env } = asker;
  if (cache.endsWith('/caches/modules-2')) return { GRADLE_RO_DEP_CACHE: dirname(lent) };
  if (places('$MAVEN_REPOSITORY').includes(cache) && mavenHasTail(asker))
    return {
      MAVEN_OPTS: `${withoutCredentials(withoutProxies(env.MAVEN_OPTS ?? ''))} -Dmaven.repo.local.tail=${lent}`.trim(),
    };
  return undefined;
}

/** From 3.9 on. A project's wrapper may name another version than the one on `PATH`. */
function mavenHasTail({ places, projectFiles }: Asker): boolean {
  const wrapped = projectFiles('mvnw').map(
    (path) => smallText(join(dirname(path), '.mvn/wrapper/maven-wrapper.properties')) ?? '',
  );
  const installed = places('$MAVEN_PREFIX/lib').map((folder) => namesIn(folder).join());
  const versions = [...wrapped, ...installed];
  return versions.length > 0 && versions.every((text) => /(apache-maven|maven-core)-(3\.(9|\d\d)|[4-9])\./.test(text));
}
