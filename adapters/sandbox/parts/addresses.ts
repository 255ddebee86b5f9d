import { orUndefined } from '../../errors/or-undefined.ts';

/** The `host:port` of a URL, if the text is one. */
export function hostAndPortOf(text = ''): string[] {
  const url = orUndefined(() => new URL(text));
  return url?.hostname ? [`${url.hostname}:${url.port || (url.protocol === 'http:' ? 80 : 443)}`] : [];
}

export const proxyVariables = (env: NodeJS.ProcessEnv): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && isProxyVariable(name) ? [[name, value]] : [])),
  );

export const isProxyVariable = (name: string): boolean => /^(https?|ftp|all|no)_proxy$/i.test(name);
