// Reads Lean's deprecation messages.
import { NAME } from '../../syntax/lexer';

const RETIRED = new RegExp(`^(?:parameter )?[\`'](${NAME})[\`'] (?:of \\S+ )?has been deprecated`, 'u');
const SUCCESSOR = new RegExp(`(?:\\b[Uu]se|in favor of|[Rr]eplaced by|[Rr]enamed to) [\`'](${NAME})[\`']`, 'u');

/** The name that a message says is deprecated. */
export const retiredIn = (message: string): string | undefined => RETIRED.exec(message)?.[1];

/** The name that it says to use in its place. */
export const successorIn = (message: string): string | undefined => (retiredIn(message) ? SUCCESSOR.exec(message)?.[1] : undefined);
