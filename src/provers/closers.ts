// The tactics that close a goal with no arguments. Each list runs from the plainest and quickest to the most powerful.

/** Tried first on every goal. The first to close it is the proof, so none may come before a simpler one that can do its work. */
export const QUICK_CLOSERS = ['rfl', 'assumption', 'contradiction', 'omega', 'simp', 'simp_all', 'simp [*]', 'trivial', 'infer_instance'];

/** For a step that has to close its goal alone. */
export const ALL_CLOSERS = [...QUICK_CLOSERS, 'decide', 'linarith', 'ring', 'norm_num', 'positivity', 'ac_rfl', 'grind'];

/** The fixed list of arXiv 2608.18084. */
export const AUTOSOLVE = ['rfl', 'simp', 'omega', 'linarith', 'norm_num', 'ring', 'decide'];
