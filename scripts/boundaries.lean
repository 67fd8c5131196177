/-
Prints where Lean's own parser ends each statement, as one line of JSON for each file named on standard input.
Usage: lean --run boundaries.lean MODULE...

The modules supply the notation, so only the commands that change how a file is parsed are run.
A file that does not parse that way is run in full, on its own imports.
-/
import Lean
open Lean Elab Parser

/-- The byte after each declaration's `:=`, or the byte of its first `|` or its `where`. -/
partial def bodyStarts (stx : Syntax) : Array Nat :=
  if stx.isOfKind ``Command.declValSimple then stx[0].getTailPos?.toArray.map (·.byteIdx)
  else if stx.isOfKind ``Command.declValEqns || stx.isOfKind ``Command.whereStructInst then
    stx.getPos?.toArray.map (·.byteIdx)
  else if stx.isQuot then #[]
  else stx.getArgs.flatMap bodyStarts

def changesParsing (stx : Syntax) : Bool :=
  [``Command.namespace, ``Command.section, ``Command.end, ``Command.open].contains stx.getKind ||
    (!stx.isOfKind ``Command.declaration && (stx.find? (·.isOfKind ``Term.local)).isSome)

/-- Nothing if a command does not parse. -/
def parseFile (path : String) (shared? : Option Environment) : IO (Option (Array Nat)) := do
  let input := mkInputContext (← IO.FS.readFile path) path
  let (header, start, messages) ← parseHeader input
  let env ← shared?.getDM do pure (← processHeader header {} messages input).1
  let mut state := Command.mkState env
  let mut position := start
  let mut found := #[]
  repeat
    let scope := state.scopes.head!
    let context : ParserModuleContext :=
      { env := state.env, options := scope.opts, currNamespace := scope.currNamespace, openDecls := scope.openDecls }
    let (stx, next, errors) := parseCommand input context position {}
    if errors.hasErrors then return none
    if isTerminalCommand stx then break
    found := found ++ bodyStarts stx
    if shared?.isNone || changesParsing stx then
      let run := Command.elabCommandTopLevel stx |>.run
        { fileName := path, fileMap := input.fileMap, snap? := none, cancelTk? := none, cmdPos := position.pos }
      if let .ok (_, after) ← (run.run state).toBaseIO then state := after
    position := next
  return found

unsafe def main (modules : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  enableInitializersExecution
  let shared ← importModules (loadExts := true) (modules.toArray.map ({ module := ·.toName })) {}
  for path in (← (← IO.getStdin).lines) do
    let starts? ← (← parseFile path shared).elim (enableInitializersExecution *> parseFile path none) (pure <| some ·)
    IO.println (Json.mkObj [("path", path), ("starts", toJson starts?)]).compress
