// Compares what the host and the mock assume of Apple's libraries with NativeScript's declarations,
// which are generated from the macOS SDK.
import { readFileSync } from 'node:fs';
import { inProject } from '../../js/scripts/paths.js';
import { filesAt } from '../../js/scripts/stale.js';

const inPackage = (path) => inProject('node_modules/@nativescript/macos-node-api', path);
const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1));

const declared = ['Metal', 'Foundation', 'Runtime']
  .map((name) => readFileSync(inPackage(`types/${name}.d.ts`), 'utf8'))
  .join('\n');

// The declarations drop a selector's colons. The package's binary keeps every name as it is spelt.
const binary = readFileSync(
  filesAt(inPackage('build')).find((file) => /Versions\/[\d.]+\/NativeScript$/.test(file)),
);
export const isPublished = (name) => binary.includes(`\0${name}\0`);

/** The lines of a class or protocol, and of all that it inherits. */
function membersOf(name) {
  const block = `^declare (?:class|interface) ${name}\\b(?:<.*?>)?(.*)\\{$([^]*?)^\\}`;
  return matches(declared, new RegExp(block, 'gm')).flatMap(([heritage, body]) => [
    ...body.split('\n').map((line) => line.trim()),
    ...(heritage.match(/\b(NS|MTL)\w+/g) ?? []).filter((base) => base !== name).flatMap(membersOf),
  ]);
}

/** What matters to the calling convention, of a type in C or in TypeScript. */
function kindOf(type) {
  if (/^(NSUInteger|number|interop\.Enum<.*)$/.test(type)) return 'integer';
  if (/^bool(ean)?$/.test(type)) return 'bool';
  return type === 'void' || type === 'MTLSize' ? type : 'pointer';
}

/** The kinds of a method's result and arguments. A class's own methods are on `+Class`. */
function declaredKinds(receiver, selector) {
  const name = selector.replace(/:(.?)/g, (_, next) => next.toUpperCase());
  const prefix = receiver.startsWith('+') ? 'static ' : '(?:readonly )?';
  const member = new RegExp(`^${prefix}${name}(?:<.*?>(?=\\(this))?(?:\\((.*)\\))?: (.+);$`);
  const found = membersOf(receiver.replace('+', '')).find((line) => member.test(line));
  if (!found || !isPublished(selector)) return 'nothing';
  const [, parameters = '', result] = member.exec(found);
  const types = matches(parameters, /\b(?!this)\w+: ([^,]+)/g).flat();
  return [result, ...types].map(kindOf).join(', ');
}

/** Each message in the host, sent to the type of object that takes it in the mock. */
export function messagesIn(host, mock) {
  const methods = matches(mock, /METHOD\(\s*"(.+?)",\s*"(.+?)"/g);
  const receivers = new Map(methods.map(([receiver, selector]) => [selector, receiver]));
  // A receiver may itself be a call, so this looks ahead from each start.
  const call = /(?:ASK|SEND)\((?=([\w *]+),\s*\w+(?:\([^()]*\))?,\s*"(.+?)"(?:,\s*\(([^()]*)\))?)/g;
  return matches(host, call).map(([result, selector, types]) => ({
    selector,
    used: [result, ...(types?.split(/,\s*/) ?? [])].map(kindOf).join(', '),
    declared: receivers.has(selector)
      ? declaredKinds(receivers.get(selector), selector)
      : 'nothing',
  }));
}

/** Each of Metal's enum values that a C file defines. */
export function constantsIn(source) {
  return matches(source, /\b(MTL\w+) = (\d+)/g).map(([name, value]) => {
    const [, group, key] = /^(MTLResource|MTLCommandBufferStatus)(\w+)/.exec(name);
    const block = `^declare const ${group}(?:Options)?: \\{[^}]*\\b${key}: (\\d+)`;
    return { name, used: value, declared: new RegExp(block, 'm').exec(declared)?.[1] };
  });
}
