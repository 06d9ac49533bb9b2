import { posix } from 'node:path';
import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import tseslint from 'typescript-eslint';

const DRIVERS = ['driver-cpu', 'driver-cuda', 'driver-opencl', 'driver-webgpu'];
const PUBLIC_CORE = 'core(?!/unstable)';

/** What each package's source may import of the others: patterns that match earlier rows only, so there is no cycle. */
const PACKAGES = {
  compiler: [],
  core: ['compiler'],
  ffi: [PUBLIC_CORE],
  ...Object.fromEntries(DRIVERS.map((driver) => [driver, ['compiler', PUBLIC_CORE, 'ffi']])),
  conformance: [PUBLIC_CORE],
  kit: [PUBLIC_CORE],
  blas: [PUBLIC_CORE, 'kit'],
  array: [PUBLIC_CORE, 'kit'],
  fft: [PUBLIC_CORE, 'kit', 'array'],
  linalg: [PUBLIC_CORE, 'kit', 'array', 'blas'],
  cli: ['compiler', 'core', ...DRIVERS, 'kit', 'blas', 'array', 'fft', 'linalg'],
};

const SHARED = ['ir', 'compile-error.js', 'kernel-interface.js', 'options.js'];
const TARGET = [...SHARED, 'passes'];

/** Likewise within the compiler, by path from its `src`. The other files there are entry points, which may import all. */
const FOLDERS = {
  ir: [],
  'front/c': SHARED,
  'front/typescript': [...SHARED, 'front/c', 'compile.js'],
  library: ['ir', 'front/c'],
  passes: [...SHARED, 'library'],
  'targets/c': TARGET,
  'targets/cuda': [...TARGET, 'targets/c'],
  'targets/opencl': [...TARGET, 'targets/c'],
  'targets/js': TARGET,
  'targets/wasm': TARGET,
  'targets/wgsl': TARGET,
};

/** Refuses a path that starts with `start` and not with one of `allowed`, in every form of import and export. */
function refuse(start, allowed, message) {
  const pattern = `^${allowed.map((each) => `(?!${each})`).join('')}${start}`.replaceAll('/', '\\x2f');
  return { selector: `[source.value=/${pattern}/]`, message };
}

function packagesOnly(name, allowed) {
  const names =
    allowed.map((each) => (each === PUBLIC_CORE ? "core's public API" : each)).join(', ') || 'none';
  return refuse(
    '@warpline/',
    allowed.map((each) => `@warpline/${each}`),
    `Of our packages, ${name} may import: ${names}.`,
  );
}

function restrict(files, ...refusals) {
  return { files: [files], rules: { 'no-restricted-syntax': ['error', ...refusals] } };
}

const IMPORT_DIRECTIONS = [
  restrict('packages/*/src/**', packagesOnly('one that eslint.config.js does not list', [])),
  ...Object.entries(PACKAGES).map(([name, allowed]) =>
    restrict(`packages/${name}/src/**`, packagesOnly(name, allowed)),
  ),
  ...Object.entries(FOLDERS).flatMap(([folder, allowed]) =>
    [0, 1, 2, 3].map((depth) => {
      const up = '\\.\\./'.repeat(depth);
      const paths = allowed.map((each) => up + posix.relative(folder, each).replaceAll('.', '\\.') + '(/|$)');
      return restrict(
        `packages/compiler/src/${folder}/${'*/'.repeat(depth)}*.ts`,
        packagesOnly('compiler', []),
        refuse(
          `${up}\\.\\./`,
          paths,
          `Outside itself, ${folder} may import: ${allowed.join(', ') || 'nothing'}.`,
        ),
      );
    }),
  ),
];

export default defineConfig(
  globalIgnores(['**/.cache', '**/dist/', '.*/']),
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['{packages,tools}/*/src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  IMPORT_DIRECTIONS,
  {
    files: ['**/*.cjs'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
);
