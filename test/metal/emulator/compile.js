// node compile.js LIBRARY [FLAG...] < SOURCE
// Compiles Metal source, as it is, into a shared library for the CPU. For each kernel K it adds
// emulate_K, which takes the arguments from where their attributes say (see gpu.h).
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

const [library, ...flags] = process.argv.slice(2);
const text = readFileSync(0, 'utf8');

const BUILT_IN = [
  'thread_position_in_grid',
  'threadgroup_position_in_grid',
  'thread_index_in_threadgroup',
];

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

function argumentFor(parameter) {
  const [, type, attribute, index] =
    /^\s*(.+?)\s*\w+\s*\[\[(\w+)(?:\((\d+)\))?\]\]\s*$/s.exec(parameter) ??
    fail(`'${parameter}' has no attribute`);
  if (BUILT_IN.includes(attribute) && type === 'uint') return `gpu_${attribute}()`;
  const space = /\b(device|constant|threadgroup)\b/.exec(type)?.[1];
  if (!space || !index || attribute !== (space === 'threadgroup' ? space : 'buffer')) {
    fail(`the type and attribute of '${parameter}' do not go together`);
  }
  const pointer = `(${type.replace('&', '*')})gpu_${attribute}(${index})`;
  return type.includes('&') ? `*${pointer}` : pointer;
}

function entryPoint([, name, list]) {
  const attributes = list.match(/\[\[.*?\]\]/g) ?? [];
  if (new Set(attributes).size < attributes.length) fail(`${name} repeats an attribute`);
  return `void emulate_${name}() { ${name}(${list.split(',').map(argumentFor).join(', ')}); }`;
}

const program = `${text}
extern "C" {
unsigned long gpu_buffer(int), gpu_threadgroup(int);
uint ${BUILT_IN.map((name) => `gpu_${name}()`).join(', ')};
${[...text.matchAll(/^kernel void (\w+)\((.*?)\) \{/gms)].map(entryPoint).join('\n')}
}`;

function clang(...options) {
  const language = '-x clcpp -cl-std=clc++2021 -cl-no-stdinc -nostdinc -Wall -Werror'.split(' ');
  const quiet = ['-Wno-unknown-attributes', '-Wno-unused-function', '-Wno-keyword-macro'];
  const extensions = ['-Xclang', '-cl-ext=-all,+cl_khr_fp16,+__opencl_c_generic_address_space'];
  const include = ['-I', dirname(fileURLToPath(import.meta.url))];
  const { status, stdout } = spawnSync(
    'clang',
    [...language, ...quiet, ...extensions, ...include, ...options, '-'],
    { input: program, encoding: 'utf8', stdio: ['pipe', 'pipe', 'inherit'], maxBuffer: Infinity },
  );
  if (status !== 0) fail('the shaders do not compile');
  return stdout;
}

// Metal wants an address space on every pointer. OpenCL calls one without it generic.
const unqualified = /^.*(?:Var|Field)Decl .*(?:used|referenced) \w+ '[^']*__generic.*$/m.exec(
  clang('-fsyntax-only', '-Xclang', '-ast-dump', '-fno-color-diagnostics'),
);
if (unqualified) fail(`a pointer has no address space: ${unqualified[0]}`);
clang('-shared', '-fPIC', '-o', library, ...flags);
