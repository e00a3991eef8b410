import { formatPlural, type Warning } from '@ljprof/base';
import type { FileChoice } from './find/choose-files';
import { isBuiltIn } from './find/tarantool-tree';

export function unusedTextWarning(file: string, fault: string, source?: string): Warning {
  const message = `${fault}; the functions of ${file} keep their plain names`;
  return { code: 'source-mismatch', ...(source !== undefined && { source }), message };
}

function warningOf({ chunk, file, possible }: FileChoice): Warning | undefined {
  if (typeof file?.source === 'string') {
    return unusedTextWarning(chunk.file, file.source, file.root.describe(file.path));
  }
  if (possible.length === 0) return undefined;
  const [first, second] = possible.map(({ root, path }) => root.describe(path));
  const doubt = second
    ? `it and ${second} both fit ${chunk.file}, so neither is used; if one is that file, give its folder alone as the source root`
    : `little but its name says that it is ${chunk.file}, so it is not used; if it is, ${
        chunk.file.includes('/')
          ? 'give the folder in front with --strip-prefix'
          : 'give its own folder as a source root'
      }`;
  return { code: 'source-unsure', source: first, message: doubt };
}

/** Another version of Tarantool has many files that differ, and they get one warning. */
function builtInWarnings(choices: readonly FileChoice[], hasCheckout: () => boolean): Warning[] {
  const warnings = choices.flatMap((choice) => (choice.file && warningOf(choice)) ?? []);
  if (warnings.length > 1) {
    const more = formatPlural(warnings.length - 1, 'more builtin/ file');
    const message = `${warnings[0].message}, as do those of ${more}: the checkout is of another version of Tarantool`;
    warnings.splice(0, Infinity, { ...warnings[0], message });
  }
  const missing = choices.filter(({ file }) => !file).map(({ chunk }) => chunk.file);
  if (missing.length > 0 && missing.length < choices.length && hasCheckout()) {
    const message = `the checkout of Tarantool lacks ${formatPlural(missing.length, 'builtin/ file')}, such as ${missing[0]}; it may need its submodules`;
    warnings.push({ code: 'source-not-found', message });
  }
  return warnings;
}

/** Why chunks that were sought in the source roots have no names from there. */
export function sourceWarnings(
  choices: readonly FileChoice[],
  hasCheckout: () => boolean,
): Warning[] {
  const own = choices.filter(({ chunk }) => !isBuiltIn(chunk.file));
  const builtIn = choices.filter(({ chunk }) => isBuiltIn(chunk.file));
  const warnings = [
    ...own.flatMap((choice) => warningOf(choice) ?? []),
    ...builtInWarnings(builtIn, hasCheckout),
  ];
  if (warnings.length > 0 || choices.length === 0 || choices.some(({ file }) => file)) {
    return warnings;
  }
  const { chunk } = own.find(({ chunk }) => chunk.file.endsWith('.lua')) ?? own[0] ?? choices[0];
  const message = `the source roots hold none of the dump's Lua files, such as ${chunk.file}`;
  return [{ code: 'source-not-found', message }];
}
