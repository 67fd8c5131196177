import assert from 'node:assert/strict';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { searchText, SHORTENINGS } from '../../src/lean/search-text';
import { proposeHoles } from '../../src/syntax/holes';
import { lex, scan } from '../../src/syntax/lexer';
import { readOutline } from '../../src/syntax/outline';
import { asksForSuggestion, screen } from '../../src/syntax/screen';
import { splice } from '../../src/syntax/splice';
import { applyEdits, difference, Lines, normalise } from '../../src/text/text';

const SEEDED = { seed: 20270101, numRuns: 400 };
const PIECES = [
  'theorem t',
  'def',
  'example',
  ' : ',
  ' := ',
  'by',
  'sorry',
  ' ',
  '\n',
  '\n  ',
  '· ',
  '| a => ',
  '(',
  ')',
  '⟨',
  '⟩',
  '@[',
  ']',
  '"',
  "'",
  '--',
  '/-',
  '-/',
  '/--',
  '𝓐',
  'é',
  '«',
  '»',
  'open A in',
  'mutual',
  'end',
  'where',
  ';',
  '<;>',
  's!"{',
  '}',
  '#',
  '\\',
];
const leanish = fc.array(fc.constantFrom(...PIECES), { maxLength: 40 }).map((pieces) => pieces.join(''));

describe('text', () => {
  it('keeps every line end outside an edit, and ends new lines as their neighbour ends', () => {
    assert.equal(
      applyEdits('a\r\nb\nc', [
        { start: 0, end: 1, text: 'x\ny' },
        { start: 2, end: 3, text: 'p\nq' },
      ]),
      'x\r\ny\r\np\nq\nc',
    );
    const saved = fc.array(fc.constantFrom('a', '𝓐', '\n', '\r\n')).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(saved, fc.nat(), (text, pick) => {
        const at = pick % (normalise(text).length + 1);
        assert.equal(applyEdits(text, [{ start: at, end: at, text: '!' }]).replace('!', ''), text);
        assert.equal(
          normalise(applyEdits(text, [{ start: at, end: at, text: '!\n' }])),
          `${normalise(text).slice(0, at)}!\n${normalise(text).slice(at)}`,
        );
      }),
      SEEDED,
    );
  });

  it('finds a difference that rebuilds the text, and positions that lead back', () => {
    fc.assert(
      fc.property(leanish, leanish, (before, after) => {
        const edit = difference(before, after);
        assert.equal(applyEdits(before, [edit]), after);
        assert.ok(edit.text.isWellFormed());
        assert.equal(new Lines(before).offsetAt(new Lines(before).positionAt(edit.end)), edit.end);
      }),
      SEEDED,
    );
  });
});

describe('the scanner', () => {
  it('accounts for every character of any text, in tokens and in commands', () => {
    fc.assert(
      fc.property(leanish, (text) => {
        assert.equal(
          scan(text)
            .map((token) => token.text)
            .join('')
            .replace(/\s/g, ''),
          text.replace(/\s/g, ''),
        );
        assert.deepEqual(
          readOutline(text).commands.flatMap(({ tokens }) => tokens),
          lex(text),
        );
        const long = `${'theorem t : p := proof\n'.repeat(10)}${text}`;
        for (const cut of SHORTENINGS) {
          const { text: shortened, back } = searchText(long, long.length, cut);
          assert.equal(back(shortened.length + 1), long.length + 1);
        }
      }),
      SEEDED,
    );
  });

  it('finds names, namespaces and bodies', () => {
    const text =
      'namespace A.B\nopen Nat in\n/-- d -/ @[simp] private theorem t (a := 1) : let b := a; b = |a| := p\n  theorem _root_.u : ∀ n, n = n\n  | 0 => q\nend A.B\ninstance : C where\n  x := 1';
    const found = readOutline(text).commands.filter(({ body }) => body);
    assert.deepEqual(
      found.map(({ fullName, body }) => [fullName, text.slice(body!.start, body!.end).trim()]),
      [
        ['A.B.t', 'p'],
        ['u', '| 0 => q'],
        [undefined, 'where\n  x := 1'],
      ],
    );
  });

  it('takes neither a bar that is an operator nor an `obtain` in a statement for the start of the proof', () => {
    const text =
      'theorem t : a | b = c := fun _ => p\ntheorem u : f fun _ => by obtain ⟨x⟩ := h; exact x := q\ntheorem v : ∀ n, n = n | 0 => r';
    assert.deepEqual(
      readOutline(text).commands.map(({ body }) => text.slice(body!.start, body!.end).trim()),
      ['fun _ => p', 'q', '| 0 => r'],
    );
  });

  it('proposes no hole where `#guard_msgs` expects the `sorry`', () => {
    const text = '/-- warning: declaration uses `sorry` -/\n#guard_msgs in\nexample : p := sorry\ntheorem t : p := sorry';
    assert.deepEqual(
      proposeHoles(text).map(({ name }) => name),
      ['t'],
    );
  });

  it('proposes no hole in a comment, a string or a name', () => {
    assert.deepEqual(proposeHoles(`/- sorry -/ def s := "sorry" -- sorry\ntheorem t : xs[0] = x.sorry := rfl`), []);
  });
});

describe('the splice', () => {
  const TWO = 'constructor\n· simp';
  const CASES = [
    ['theorem t :\n    p := sorry', TWO, 'theorem t :\n    p := by\n  constructor\n  · simp'],
    ['theorem t : p := by sorry -- why', TWO, 'theorem t : p := by\n  constructor\n  · simp -- why'],
    ['theorem t : p := sorry', 'exact h.1', 'theorem t : p := h.1'],
    ['theorem t : p := f sorry x', 'omega', 'theorem t : p := f (by omega) x'],
    ['theorem t : p := ⟨sorry, x⟩', 'omega', 'theorem t : p := ⟨by omega, x⟩'],
    [
      'theorem t : p := by\n  · have : q := sorry\n    rfl',
      TWO,
      'theorem t : p := by\n  · have : q := by\n      constructor\n      · simp\n    rfl',
    ],
    ['theorem t : p := by\n  cases h <;> sorry', 'simp; omega', 'theorem t : p := by\n  cases h <;> (simp; omega)'],
    ['theorem t : p := by\n  -- plan\n  -- more\n-- next', 'omega', 'theorem t : p := by\n  -- plan\n  -- more\n  omega\n-- next'],
    ['theorem t : p := by\n\ntheorem u : q := r', 'omega', 'theorem t : p := by\n  omega\n\ntheorem u : q := r'],
    [
      'theorem t : p := by\n  sorry',
      `simp [${'a'.repeat(50)}, ${'b'.repeat(50)}, c]`,
      `theorem t : p := by\n  simp [${'a'.repeat(50)},\n    ${'b'.repeat(50)}, c]`,
    ],
  ] as const;
  for (const [text, script, expected] of CASES) {
    it(`fits ${JSON.stringify(text)}`, () => assert.equal(applyEdits(text, [splice(text, proposeHoles(text)[0]!.site, script)]), expected));
  }

  it('changes nothing but white space outside its hole', () => {
    fc.assert(
      fc.property(leanish, leanish, fc.constantFrom('omega', TWO, 'simp -- done'), (before, after, script) => {
        const text = `theorem t : p := ${before} sorry ${after}`;
        for (const { site } of proposeHoles(text)) {
          const edit = splice(text, site, script);
          if (site.start === site.end) assert.equal(edit.start, edit.end);
          else assert.deepEqual([text.slice(edit.start, site.start).trim(), edit.end], ['', site.end]);
        }
      }),
      SEEDED,
    );
  });
});

describe('the screen', () => {
  const FORBIDDEN = [
    '#eval f',
    'run_tac f',
    'exact by_elab f',
    'exact include_str "a"',
    'native_decide',
    'decide +native',
    'sorry',
    'exact _root_.sorryAx _ false',
    'set_option debug.skipKernelTC true in rfl',
    '#exit',
    'axiom a : False',
    'macro "x" : term => y',
    'exact unsafe f',
    'exact eval% f',
  ];

  it('passes ordinary Lean', () => {
    const ordinary = [
      'exact #[1]',
      'exact 5#8',
      'exact 0#w',
      'simp [List.head?, eval, r.stop]',
      'exact le_of #s',
      'exact #v[1]',
      'open Nat in simp',
      'set_option maxRecDepth 999 in decide',
      'cases stop <;> simp',
      'omega -- no sorry here',
      "exact xs[i]'h",
      'simp [Expr.eval]',
      'simp [sleep, register_write, unsafeHead]',
      'have native := h',
      'exact 0#count',
      'simp [a,\n  stop]',
    ];
    assert.deepEqual(
      ordinary.filter((script) => screen(script)),
      [],
    );
    assert.deepEqual(['simp [head?]', 'exact hint', 'exact?', 'skip; simp? [a]'].map(asksForSuggestion), [false, false, true, true]);
  });

  it('refuses what would break out of its place', () => {
    assert.deepEqual(
      [
        'rfl)',
        'rfl /- open',
        'exact "open',
        'stop omega',
        'skip , .syntax "go" : command',
        'have : {x : Int //-x = x} := y\nnotation "a" => b -- -/ }',
        'decide +«native»',
        'exact s!"{by_elab f}"',
      ].filter((script) => !screen(script)),
      [],
    );
  });

  it('refuses a command or an escape wherever it stands', () => {
    const filler = fc
      .array(fc.constantFrom('simp', '\n', '; ', ' <;> ', '(rfl)', '/- c -/', '-- c\n', '"s"', "'\"'", '«a»'), { maxLength: 6 })
      .map((pieces) => pieces.join(' '));
    fc.assert(
      fc.property(
        filler,
        fc.constantFrom(...FORBIDDEN),
        filler,
        (before, bad, after) => void assert.ok(screen(`${before} ${bad} ${after}`)),
      ),
      SEEDED,
    );
  });
});
