// The variables of a test, each under a name of its own, and what Lean says of terms that use them.
import type { Conversation } from '../../lean/conversation';
import { askCases, askDefinitions, askTypes, type Cases } from '../../lean/declarations';
import { printing, type Detail } from '../../lean/printing';
import { memoised } from '../../premises/memo';
import { withoutLevels } from '../../terms/levels';
import { shapeOf } from '../../terms/notation';
import { parseTerm } from '../../terms/parse';
import { readPrintedGoal } from '../../terms/printed-goal';
import { reduceHead, substitute } from '../../terms/substitute';
import {
  apply,
  argumentsOf,
  freeVariables,
  freshName,
  headName,
  mapChildren,
  telescope,
  variable,
  type Binding,
  type Term,
} from '../../terms/term';
import { codeOf } from './data/code';
import type { Sort } from './data/sort';

export interface Variable {
  name: string;
  /** The name that the user knows it by. */
  shown: string;
  type: Term;
  /** None for a proof. */
  sort?: Sort;
  /** It stands for a proposition or a predicate, though its type ends in `Bool`. */
  isPredicate?: boolean;
}

/** One of a definition's equations. */
export interface Clause {
  binders: Binding[];
  patterns: Term[];
  value: Term;
}

/** To compare two of these is to run them. */
const ACTIONS = /^(IO|EIO|BaseIO|ST|EST|IO\.RealWorld)$/;
const COMMON_TYPES = /^(Nat|Int|Bool|Char|String|List|Array|Option|Prod|Fin)$/;

/** These wrap a binder's type only to guide the elaborator. */
const unannotated = (type: Term): Term =>
  /^(outParam|semiOutParam|optParam|autoParam)$/.test(headName(type)) && type.kind === 'apply'
    ? unannotated(type.args[0]!)
    : mapChildren(type, unannotated);

const plainBinding = (binding: Binding): Binding => ({ ...binding, type: withoutLevels(binding.type) });

export class Scope {
  private readonly variables = new Map<string, Variable>();
  private readonly ask = memoised((command: string) => this.lean.ask(command));

  constructor(readonly lean: Conversation) {}

  add(shown: string, type: Term): Variable {
    const added = { name: `ratchet${this.variables.size}`, shown, type };
    this.variables.set(added.name, added);
    return added;
  }

  get(name: string): Variable | undefined {
    return this.variables.get(name);
  }

  /** The variables that the terms need, through their types too, each after those that it depends on. */
  needs(...terms: Term[]): Variable[] {
    const found = new Set<Variable>();
    const visit = (term: Term): void => {
      for (const each of [...freeVariables(term)].flatMap((name) => this.get(name) ?? [])) {
        if (!found.has(each)) visit(each.type);
        found.add(each);
      }
    };
    terms.forEach(visit);
    return [...found];
  }

  private binders(term: Term): string {
    return this.needs(term)
      .map(({ name, type }) => ` (${name} : ${codeOf(type)})`)
      .join('');
  }

  /** Whether Lean finds the value to be of the type. */
  async isOfType(value: Term, type: Term): Promise<boolean> {
    return (
      (await this.ask(`#check fun (_ : Prop)${this.binders(apply(value, type))} => (${codeOf(value)} : ${codeOf(type)})`)) !== undefined
    );
  }

  async isProposition(type: Term): Promise<boolean> {
    const { conclusion } = telescope(reduceHead(type));
    if (shapeOf(conclusion)) return true;
    if (conclusion.kind === 'sort' || COMMON_TYPES.test(headName(conclusion))) return false;
    // Its constructors are wanted next, and can come with the same edit.
    return (await Promise.all([this.isOfType(type, { kind: 'sort', text: 'Prop' }), this.casesOf(headName(conclusion))]))[0];
  }

  /** The proposition after a tactic has changed it, as Lean prints it. */
  async changedBy(tactic: string, proposition: Term, detail: Detail): Promise<Term | undefined> {
    const answer = await this.ask(
      `unsafe example${this.binders(proposition)} : ${codeOf(proposition)} := by (${tactic}); (${printing(detail, 'trace_state')}); sorry`,
    );
    const names = new Map(this.needs(proposition).map(({ name }) => [name, name]));
    return answer ? withoutLevels(parseTerm(readPrintedGoal(answer).target, names)) : undefined;
  }

  /** A term as a person would write it, with the names that they gave its variables. */
  async show(term: Term): Promise<string | undefined> {
    const taken = new Set<string>();
    const names = new Map(this.needs(term).map(({ name, shown }) => [name, variable(freshName(shown === '_' ? 'x' : shown, taken))]));
    const print = (part: Term): string => codeOf(substitute(part, names));
    const binders = this.needs(term).map(({ name, type }) => ` (${print(variable(name))} : ${print(type)})`);
    const answer = await this.ask(
      `unsafe example${binders.join('')} (ratchetShown : {α : Type} → α → Prop) : ratchetShown (${print(term)}) := by trace_state; sorry`,
    );
    return (
      answer &&
      readPrintedGoal(answer)
        .target.replace(/\s+/g, ' ')
        .replace(/^ratchetShown (?:\((.*)\)|(.*))$/, '$1$2')
    );
  }

  readonly typeOfConstant = memoised(async (name: string): Promise<Term | undefined> => {
    const [type] = await askTypes(this.lean.asking('exact'), [name]);
    return type && unannotated(withoutLevels(type));
  });

  readonly casesOf = memoised(async (name: string): Promise<Cases | undefined> => {
    const [cases] = name ? await askCases(this.lean.asking('exact'), [name]) : [];
    return (
      cases && {
        parameters: cases.parameters.map(plainBinding),
        indices: cases.indices.map(plainBinding),
        constructors: cases.constructors.map(({ fields, indices, built }) => ({
          name: headName(withoutLevels(built)),
          fields: fields.map(plainBinding),
          indices: indices.map(withoutLevels),
          built: withoutLevels(built),
        })),
      }
    );
  });

  readonly definitionOf = memoised(async (name: string): Promise<{ type: Term; clauses: Clause[]; isRecursive: boolean } | undefined> => {
    const [definition] = name && !ACTIONS.test(name) ? await askDefinitions(this.lean.asking('exact'), [name]) : [];
    const clauses = definition?.equations.map(({ statement }): Clause => {
      const { binders, conclusion } = telescope(withoutLevels(statement));
      const [, left, value] = argumentsOf(conclusion);
      return { binders, patterns: argumentsOf(left!), value: value! };
    });
    return clauses?.length
      ? { type: unannotated(withoutLevels(definition!.type)), clauses, isRecursive: definition!.isRecursive }
      : undefined;
  });

  /** The body of a definition that neither matches on its arguments nor calls itself. */
  async unfold(term: Term): Promise<Term | undefined> {
    const definition = await this.definitionOf(headName(term));
    const [clause] = definition?.clauses ?? [];
    const args = argumentsOf(term);
    const names = clause?.patterns.flatMap((each) => (each.kind === 'variable' ? each.name : [])) ?? [];
    if (
      !clause ||
      definition!.isRecursive ||
      names.length < clause.binders.length ||
      names.length < clause.patterns.length ||
      args.length < names.length
    )
      return undefined;
    return reduceHead(
      apply(substitute(clause.value, new Map(names.map((name, index) => [name, args[index]!]))), ...args.slice(names.length)),
    );
  }

  /** A type, with the definitions at its head unfolded. */
  async plainType(given: Term): Promise<Term> {
    const type = reduceHead(given);
    const name = headName(type);
    if (!name || COMMON_TYPES.test(name) || (await this.casesOf(name))) return type;
    const unfolded = await this.unfold(type);
    return unfolded ? this.plainType(unfolded) : type;
  }
}
