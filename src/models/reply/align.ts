// Asked for one part of a proof, a model often repeats the whole. This finds the part in its copy.
import { lex, nesting, type Token } from '../../syntax/lexer';
import { columnAt, indentAt, type Span } from '../../text/text';

/** The proof's text on both sides of the hole. `before` starts at the start of a line. */
export interface Around {
  before: string;
  after: string;
}

/** Where the text that took a hole's place ends: at what followed the hole, at a closing bracket, or left of the hole's block. */
function fillEnd(copy: Token[], from: number, next: Token | undefined, floor: number, shift: number): number {
  let depth = 0;
  for (let index = from; index < copy.length; index++) {
    const token = copy[index]!;
    if (index > from && depth === 0) {
      const startsLine = token.margin >= 0;
      if (startsLine && token.margin < floor + shift) return index;
      if (token.text === next?.text && (next.margin < 0 || (startsLine && token.margin <= next.margin + shift))) return index;
    }
    if ((depth += nesting(token)) < 0) return index;
  }
  return copy.length;
}

/** The least column in which a line may still belong to what fills the hole at `offset`. */
function floorAt(text: string, offset: number): number {
  const margin = indentAt(text, offset);
  return columnAt(text, offset) === margin ? margin : margin + 1;
}

/** The span of `code` that stands where the hole does. The model may have filled the proof's other holes, and indented it otherwise. */
export function findFill(code: string, span: Span, { before, after }: Around): Span | undefined {
  const copy = lex(code, span);
  const lead = lex(before);
  const [next] = lex(`_${after}`).slice(1);
  const floor = floorAt(`${before}_`, before.length);

  const follow = (first: number, start: number): Span | undefined => {
    let at = start;
    let shift = 0;
    for (let index = first; index < lead.length; index++) {
      const token = lead[index]!;
      if (!copy[at]) return undefined;
      if (token.margin >= 0 && copy[at]!.margin >= 0) shift = copy[at]!.margin - token.margin;
      if (token.text === copy[at]!.text) at++;
      else if (token.text === 'sorry') at = fillEnd(copy, at, lead[index + 1], floorAt(before, token.start), shift);
      else return undefined;
    }
    if (!copy[at]) return undefined;
    // A hole on a line of its own may be filled at any depth.
    const own = before.trimEnd().length < before.lastIndexOf('\n') + 1 && copy[at]!.margin >= 0 ? copy[at]!.margin - floor : shift;
    return { start: copy[at]!.start, end: copy[fillEnd(copy, at, next, floor, own) - 1]?.end ?? copy[at]!.start };
  };

  if (lead.length === 0) return follow(0, 0);
  const whole = follow(0, 0) ?? (lead[0]!.text === 'by' && lead.length > 1 ? follow(1, 0) : undefined);
  if (whole) return whole;
  // The model changed or left out what comes earlier. The line that leads into the hole may still tell the place, if it is distinctive.
  const line = Math.max(
    0,
    lead.findLastIndex(({ margin }) => margin >= 0),
  );
  for (let start = 0; start < copy.length && (start === 0 || lead.length - line >= 3); start++) {
    const found = copy[start]!.text === lead[line]!.text ? follow(line, start) : undefined;
    if (found) return found;
  }
  return undefined;
}

/** For a hole that is a whole bullet, the bullet with the same number, however the model wrote the steps above it. */
export function findBullet(code: string, span: Span, { before }: Around): Span | undefined {
  const bulletsIn = (tokens: Token[]): Token[] => tokens.filter(({ text, margin }) => margin >= 0 && (text === '·' || text === '.'));
  const [lead, copy] = [lex(before), lex(code, span)];
  const own = bulletsIn(lead);
  const bullet = own.at(-1) === lead.at(-1) ? bulletsIn(copy)[own.length - 1] : undefined;
  if (!bullet) return undefined;
  const end = fillEnd(copy, copy.indexOf(bullet) + 1, undefined, bullet.margin + 1, 0);
  return { start: bullet.end, end: copy[end - 1]!.end };
}
