import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/** A layer may import only those before it. The last two may not import each other. */
const LAYERS = 'problem.ts clock.ts text syntax terms lean gate premises models settings.ts provers webview engine bench editor cli'.split(' ');

function importsOf(layer, index) {
  const later = [...LAYERS.slice(index + 1), ...(layer === 'cli' ? ['editor'] : [])];
  const isFile = layer.endsWith('.ts');
  const names = later.map((name) => (name.endsWith('.ts') ? `${name.slice(0, -3)}$` : `${name}/`));
  const patterns = [
    { regex: `^${isFile ? '\\./' : '(\\.\\./)+'}(${names.join('|')})`, message: `Imports go one way: ${LAYERS.join(' < ')}.` },
  ];
  if (layer !== 'editor') patterns.push({ regex: '^vscode(-languageclient(/.*)?)?$', message: 'Only src/editor may know of the editor.' });
  return { files: [isFile ? `src/${layer}` : `src/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist', '.vscode-test', '**/.lake', '**/.venv'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: 'error',
      'prefer-const': ['error', { destructuring: 'all' }],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  { files: ['test/**'], languageOptions: { globals: { ...globals.mocha, ...globals.browser } } },
  {
    files: ['src/**/*.{ts,tsx}'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      'no-restricted-properties': ['error', { object: 'AbortSignal', property: 'timeout', message: 'Use src/clock.ts.' }],
      '@typescript-eslint/await-thenable': 'error',
      '@typescript-eslint/consistent-type-imports': ['error', { fixStyle: 'inline-type-imports' }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': ['error', { checksVoidReturn: false }],
    },
  },
  LAYERS.map(importsOf),
);
