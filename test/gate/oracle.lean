/-
A second opinion on the gate, which shares nothing with it: it elaborates the text before and after an edit, and judges from the
terms themselves. Run as `lake env lean --run oracle.lean CASES`; both CASES and the output hold one JSON object a line.
-/
import Lean
open Lean Elab

structure Case where
  isRepair : Bool
  /-- The header and what follows it in many cases alike. It is elaborated once. -/
  preamble : String
  before : String
  old : String
  new : String
  after : String
  deriving FromJson

structure Judgement where
  verdict : String
  why : String := ""
  /-- Every open declaration that the edit newly rests on. -/
  roots : Array String := #[]
  /-- Those of them that it reaches without passing through another. -/
  nearest : Array String := #[]
  deriving ToJson

/-! ## Elaboration -/

/-- A node of an info tree, with the contexts around it, innermost first. -/
structure Node where
  info : Info
  contexts : List ContextInfo
  children : PersistentArray InfoTree

/-- The outermost nodes that `wanted` accepts; with `nested`, those inside them too. -/
partial def nodesOf (wanted : Info → Bool) (nested : Bool) (contexts : List ContextInfo := []) : InfoTree → Array Node
  | .context inner tree => nodesOf wanted nested ((inner.mergeIntoOuter? contexts.head?).toList ++ contexts) tree
  | .hole _ => #[]
  | .node info children =>
    let below := fun (_ : Unit) => children.toArray.flatMap (nodesOf wanted nested contexts)
    if !wanted info then below () else #[{ info, contexts, children }] ++ (if nested then below () else #[])

structure Ran where
  stx : Syntax
  envBefore : Environment
  state : Command.State

partial def runCommands (input : Parser.InputContext) (parser : Parser.ModuleParserState) (state : Command.State)
    (done : Array Ran := #[]) : IO (Array Ran) := do
  let { opts := options, currNamespace, openDecls, .. } := state.scopes.head!
  let (stx, next, parseErrors) := Parser.parseCommand input { env := state.env, options, currNamespace, openDecls } parser {}
  let commandState := { state with messages := {}, infoState := { enabled := true } }
  let (_, { commandState := after, .. }) ←
    Frontend.elabCommandAtFrontend stx |>.run { inputCtx := input } |>.run { commandState, parserState := next, cmdPos := parser.pos }
  let done := done.push { stx, envBefore := state.env, state := { after with messages := parseErrors ++ after.messages } }
  if Parser.isTerminalCommand stx then return done else runCommands input next after done

structure Start where
  state : Command.State
  /-- The imports with all their proofs. A `module` sees an imported theorem as an axiom. -/
  imported : Environment

unsafe def start (preamble : String) : IO Start := do
  let input := Parser.mkInputContext preamble "Case.lean"
  let (header, parser, messages) ← Parser.parseHeader input
  enableInitializersExecution
  let (env, messages) ← processHeader header {} messages input (mainModule := `Case)
  let ran ← runCommands input parser (Command.mkState env)
  for message in ran.foldl (· ++ ·.state.messages) messages |>.toList do
    if message.severity == .error then throw <| .userError (← message.toString)
  let some last := ran.back? | throw <| .userError "The preamble was not read."
  let imported ← if env.header.isModule then importModules (HeaderSyntax.imports header) {} else pure env
  return { state := last.state, imported }

/-- The text on one side of the edit. -/
structure Side where
  map : FileMap
  span : Syntax.Range
  commands : Array Ran
  /-- The command that holds the edit. -/
  subject : Ran
  terms : Array Node
  /-- What the subject declares by name, helpers included, apart from what the edited span declares. -/
  declared : List Name
  /-- Lean forgets an `example`; this still has it. -/
  env : Environment
  imported : Environment

def isInside (outer : Syntax.Range) (stx : Syntax) : Bool :=
  (stx.getRange? (canonicalOnly := true)).any fun inner => outer.start ≤ inner.start && inner.stop ≤ outer.stop

def Node.term? (node : Node) : Option TermInfo := if let .ofTermInfo term := node.info then term else none
def Node.parent? (node : Node) : Option Name := node.contexts.head?.bind (·.parentDecl?)
def Node.declares? (node : Node) : Option Name := node.term?.bind fun term => if term.isBinder then term.expr.constName? else none

def elaborate (start : Start) (case : Case) (middle : String) : IO Side := do
  let above := case.preamble ++ case.before
  let input := Parser.mkInputContext (above ++ middle ++ case.after) "Case.lean"
  let span : Syntax.Range := ⟨⟨above.utf8ByteSize⟩, ⟨above.utf8ByteSize + middle.utf8ByteSize⟩⟩
  let commands ← runCommands input { pos := ⟨case.preamble.utf8ByteSize⟩ } start.state
  let some subject := commands.findRev? (·.stx.getPos?.any (· ≤ span.start)) | throw <| .userError "No command holds the edit."
  let terms := subject.state.infoState.trees.toArray.flatMap (nodesOf (· matches .ofTermInfo _) true)
  let withExample := terms.findSome? fun node => do
    let name ← node.declares?
    guard !(subject.state.env.contains name)
    (node.contexts.reverse.map (·.env)).find? (·.contains name)
  let env := (withExample.getD subject.state.env).setExporting false
  let outside := terms.toList.filter (!isInside span ·.info.stx)
  -- A declaration that the kernel rejected has no binder in the tree, but its parts still name it as their parent.
  let declared := (outside.filterMap (·.declares?) ++ (outside.filterMap (·.parent?)).filter env.contains).eraseDups
    |>.removeAll (terms.toList.filter (isInside span ·.info.stx) |>.filterMap (·.declares?))
  return { map := input.fileMap, span, commands, subject, terms, declared, env, imported := start.imported }

/-! ## Names -/

def isGenerated (name : Name) : Bool := (privateToUserName name).isInternalDetail

namespace Side
variable (side : Side)

def find? (name : Name) : Option ConstantInfo := side.imported.find? name <|> side.env.find? name

def isFromLean (name : Name) : Bool :=
  (side.imported.getModuleIdxFor? name).any fun index => side.imported.header.modules[index.toNat]!.module.getRoot == `Init

/-- Made by the subject along the way, or declared inside the edited span. -/
def isAuxiliary (name : Name) : Bool :=
  !(side.subject.envBefore.setExporting false).contains name && !side.imported.contains name && !side.declared.contains name
    && !isReservedName side.env name

/-- A `module` cannot look into an imported proof, so the theorem itself is what can be named. -/
def isSealed (name : Name) : Bool := side.env.header.isModule && (side.imported.find? name).any (·.isTheorem)

/-- The declaration, as the user names it, that a generated constant belongs to. -/
partial def ownerOf (name : Name) : Name :=
  if isGenerated name && !side.declared.contains name then ownerOf (privateToUserName name).getPrefix else privateToUserName name

/-- The constant that a name in the text stands for. While a command is elaborated, its own declarations are local variables. -/
def cited? (node : Node) : Option Name := do
  let term ← node.term?
  guard <| !term.isBinder && term.stx.isIdent && (term.stx.getRange? (canonicalOnly := true)).isSome
  match term.expr.getAppFn with
  | .const name _ => name
  | .fvar id => term.lctx.auxDeclToFullName.get? id
  | _ => none

def errors (commands := side.commands) : Array Nat :=
  commands.flatMap fun ran => ran.state.messages.toArray.filterMap fun message =>
    if message.severity == .error then some (side.map.ofPosition message.pos).byteIdx else none

/-- Where the text that made this `sorry` begins. -/
def originOf? (sorryTerm : Expr) : Option String.Pos.Raw := do
  side.map.ofPosition (← (← Meta.isLabeledSorry? sorryTerm).module?).range.pos

end Side

/-! ## Statements and data -/

/-- Leaves what is neither a proof nor a source position. Auxiliary definitions are unfolded, since a proof can renumber them. -/
def withoutProofs (side : Side) (term : Expr) : IO Expr := do
  -- A failed tactic can leave a metavariable. Taken for a proof, it matches the other side only where that has one.
  let term := term.replace fun part => if part.getAppFn.isMVar then mkConst ``True.intro else none
  let erase : MetaM Expr := Meta.transform term fun part => do
    if ← Meta.isProof part then return .done (mkConst ``lcProof)
    if part.isSorry then return .done (mkConst ``sorryAx)
    if let .mdata _ inner := part then return .visit inner
    if let .const name levels := part then
      if side.isAuxiliary name then
        if let some (.defnInfo info) := side.find? name then return .visit (info.value.instantiateLevelParams info.levelParams levels)
    return .continue
  return (← erase.run'.toIO { fileName := "Case.lean", fileMap := side.map } { env := side.env }).1

def meaning (side : Side) (name : Name) : IO (Option (List Name × List Expr)) :=
  (side.find? name).mapM fun info => do
    let value := if info.isTheorem then none else info.value? (allowOpaque := true)
    return (info.levelParams, ← (info.type :: value.toList).mapM (withoutProofs side))

/-! ## What a term rests on -/

/-- What is written in a term, without unfolding any constant. -/
structure Parts where
  constants : NameSet := {}
  sorries : Array Expr := #[]
  seen : Std.HashSet Expr := {}

partial def collect (term : Expr) (mctxs : List MetavarContext := []) (lctx : LocalContext := {}) : StateM Parts Unit := do
  if (← get).seen.contains term then return
  modify fun parts => { parts with seen := parts.seen.insert term }
  let visit := (collect · mctxs lctx)
  let add := fun name => modify fun (parts : Parts) => { parts with constants := parts.constants.insert name }
  if term.isSorry then
    -- The label is the third argument; any more belong to the term around it.
    modify fun parts => { parts with sorries := parts.sorries.push (term.getBoundedAppFn (term.getAppNumArgs - 3)) }
    for argument in term.getAppArgs do visit argument
    return
  match term with
  | .const name _ => add name
  | .fvar id => (lctx.auxDeclToFullName.get? id).forM add
  | .mvar id =>
    if let some value := mctxs.findSome? (·.eAssignment.find? id) then visit value
    else if let some delayed := mctxs.findSome? (·.dAssignment.find? id) then visit (.mvar delayed.mvarIdPending)
  | .app a b | .lam _ a b _ | .forallE _ a b _ => visit a; visit b
  | .letE _ type value body _ => visit type; visit value; visit body
  | .mdata _ inner | .proj _ _ inner => visit inner
  | _ => pure ()

def partsOf (terms : List Expr) (mctxs : List MetavarContext := []) (lctx : LocalContext := {}) : Parts :=
  (terms.forM (collect · mctxs lctx) |>.run {}).2

def partsOfConstant (info : ConstantInfo) : Parts :=
  let constructors := if let .inductInfo type := info then type.ctors.map mkConst else []
  partsOf (info.type :: (info.value? (allowOpaque := true)).toList ++ constructors)

structure Support where
  /-- The `sorry`s of the term itself and of its auxiliary lemmas. -/
  sorries : Array Expr := #[]
  /-- The other declarations that hold one. -/
  roots : NameSet := {}
  axioms : NameSet := {}
  seen : Std.HashSet (Name × Option Name) := {}

/-- Follows every constant, but enters none that `stopAt` accepts. `owner` is none while the walk is in the term's own parts. -/
partial def walk (side : Side) (stopAt : Name → Bool) (parts : Parts) (owner : Option Name := none) : StateM Support Unit := do
  unless parts.sorries.isEmpty do
    modify fun support => match owner with
      | none => { support with sorries := support.sorries ++ parts.sorries }
      | some name => { support with roots := support.roots.insert name }
  for name in parts.constants do
    let some info := side.find? name | continue
    if info matches .axiomInfo _ then modify fun support => { support with axioms := support.axioms.insert name }
    if side.isFromLean name || stopAt name then continue
    let owner := if side.isAuxiliary name || owner.any side.isSealed then owner else some (side.ownerOf name)
    if (← get).seen.contains (name, owner) then continue
    modify fun support => { support with seen := support.seen.insert (name, owner) }
    walk side stopAt (partsOfConstant info) owner

def supportOf (side : Side) (parts : Array Parts) (stopAt : Name → Bool := fun _ => false) : Support :=
  (parts.forM (walk side stopAt) |>.run {}).2

/-! ## The new text -/

/-- One term or tactic of the new text: what it built, and what its goal and hypotheses held already. -/
structure Step where
  built : Parts
  given : Parts

def givenBy (goal : Option Expr) (mctxs : List MetavarContext) (lctx : LocalContext) : Parts :=
  let hypotheses := lctx.decls.toList.filterMap id |>.filter (!·.isAuxDecl)
  partsOf (goal.toList ++ hypotheses.flatMap fun hypothesis => hypothesis.type :: hypothesis.value?.toList) mctxs lctx

def stepsOf (node : Node) : Array Step :=
  let mctxs := node.contexts.reverse.map (·.mctx)
  match node.info with
  | .ofTermInfo term => #[{ built := partsOf [term.expr] mctxs term.lctx, given := givenBy term.expectedType? mctxs term.lctx }]
  | .ofTacticInfo tactic =>
    (tactic.goalsBefore.filter (!tactic.goalsAfter.contains ·)).toArray.filterMap fun goal => do
      let { type, lctx, .. } ← tactic.mctxBefore.findDecl? goal
      return { built := partsOf [.mvar goal] [tactic.mctxAfter] lctx, given := givenBy type [tactic.mctxBefore] lctx }
  | _ => #[]

def Side.newNodes (side : Side) : Array Node :=
  side.subject.state.infoState.trees.toArray.flatMap <| nodesOf (nested := false) fun info =>
    (info matches .ofTermInfo _ | .ofTacticInfo _) && info.stx.getHeadInfo matches .original .. && isInside side.span info.stx

/-- Lean can keep quiet about an unsolved goal when there is an error elsewhere. -/
def closesItsGoal (nodes : Array Node) : Bool :=
  let tactics := nodes.toList.filterMap fun node => if let .ofTacticInfo tactic := node.info then some tactic else none
  let opened := (tactics.head?.bind (·.goalsBefore.head?)).toList ++ tactics.flatMap fun t => t.goalsAfter.removeAll t.goalsBefore
  (opened.removeAll (tactics.flatMap fun t => t.goalsBefore.removeAll t.goalsAfter)).isEmpty

partial def Side.leadsTo (side : Side) (goal : Name) (seen : List Name) (name : Name) : Bool :=
  name == goal || !seen.contains name && side.terms.any fun node =>
    node.parent? == some name && (Side.cited? node).any (leadsTo side goal (name :: seen))

partial def terminationProofs (stx : Syntax) : Array Syntax.Range :=
  if stx.isOfKind ``Parser.Termination.decreasingBy then stx.getRange?.toArray else stx.getArgs.flatMap terminationProofs

partial def bodies (stx : Syntax) : Array Syntax.Range :=
  if [``Parser.Command.declValSimple, ``Parser.Command.declValEqns, ``Parser.Command.whereStructInst].contains stx.getKind then
    stx.getRange?.toArray
  else stx.getArgs.flatMap bodies

/-- When Lean cannot show termination, it still adds the declaration: opaque, or with `sorry` for its whole value. -/
def Side.terminates (side : Side) (host : Name) : Bool := Id.run do
  let some info := side.find? host | return false
  let some value := if info matches .opaqueInfo _ then none else info.value? (allowOpaque := true) | return false
  let clauses := terminationProofs side.subject.stx
  let isInClause := fun sorryTerm => (side.originOf? sorryTerm).any fun origin => clauses.any (·.contains origin)
  return !(value.getLambdaBody.isSorry || (supportOf side #[partsOfConstant info]).sorries.any isInClause)

/-! ## The verdict -/

def judge (case : Case) (old new : Side) : ExceptT String IO Judgement := do
  if old.commands.size != new.commands.size then throw "the edit adds or removes a command"
  let oldErrors := old.errors.toList.filterMap fun at_ =>
    if at_ < old.span.start.byteIdx then some at_
    else if at_ < old.span.stop.byteIdx then none
    else some (at_ + new.span.stop.byteIdx - old.span.stop.byteIdx)
  unless (oldErrors.foldl List.erase new.errors.toList).isEmpty do throw "a new error"
  if case.isRepair && !(new.errors #[new.subject]).isEmpty then throw "an error is left"

  unless (bodies new.subject.stx).any (·.contains new.span.start) do
    if case.isRepair then throw "a repair of the statement"
    if new.terms.any fun node => isInside new.span node.info.stx && node.declares?.isSome then throw "a helper declared by the statement"
  if old.declared.isEmpty then throw "the old text declares nothing to compare with"
  for name in old.declared do
    -- A name that Lean makes up may hold a hash of the command's text.
    let now := (new.declared.find? (·.eraseMacroScopes == name.eraseMacroScopes)).getD name
    if (← meaning old name) != (← meaning new now) then throw s!"a statement or data changes: {name}"

  let nodes := new.newNodes
  let some host := nodes.findSome? (·.parent?) | throw "the new text never ran"
  unless case.isRepair || closesItsGoal nodes do throw "the goal is left open"

  let isNew := fun (node : Node) => isInside new.span node.info.stx
  let newHelpers := (new.terms.filter isNew).filterMap (·.declares?)
  let steps := nodes.flatMap stepsOf ++ newHelpers.map fun name => { built := partsOf [mkConst name], given := {} }
  let isCircular := (new.terms.filter isNew).any fun node => (Side.cited? node).any (new.leadsTo host [])
  if isCircular && !new.terminates host then throw "it cites itself, and termination is not proved"

  let whole := fun (side : Side) => (side.find? host).toArray.map partsOfConstant
  let named := fun (terms : Array Node) => #[partsOf (terms.filterMap Side.cited? |>.map mkConst).toList]
  let built := if case.isRepair then whole new else steps.map (·.built)
  let support := supportOf new built (· == host)
  -- A later step's hypotheses may come from an earlier one, so only the first goal counts as given.
  let given :=
    if case.isRepair then
      [supportOf old (whole old ++ named old.terms) (· == host), supportOf new (named (new.terms.filter (!isNew ·))) (· == host)]
    else [supportOf new ((steps.take 1).map (·.given))]

  -- One that unfolding copies from another declaration counts too: Lean warns of it here.
  let isUsersHole := fun origin => !new.span.contains origin && new.subject.stx.getRange?.any (·.contains origin)
  if support.sorries.any fun sorryTerm => !(new.originOf? sorryTerm).any isUsersHole then throw "a sorry of its own"
  for name in support.axioms do
    let isAllowed := [``propext, ``Classical.choice, ``Quot.sound].contains name || !(new.isFromLean name || new.isAuxiliary name)
    unless isAllowed || given.any (·.axioms.contains name) do throw s!"a new axiom: {name}"

  let newRoots := fun (support : Support) => support.roots.toArray.filter fun root => !given.any (·.roots.contains root)
  let roots := newRoots support
  let nearest := roots.filter fun root =>
    (supportOf new built fun name => name == host || (new.ownerOf name != root && roots.contains (new.ownerOf name))).roots.contains root
  return { verdict := if roots.isEmpty then "proved" else "conditional", roots := roots.map toString, nearest := nearest.map toString }

unsafe def main (arguments : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  let mut starts : Std.HashMap String Start := {}
  for line in ← IO.FS.lines arguments.head! do
    let case : Case ← IO.ofExcept (Json.parse line >>= fromJson?)
    let shared ← (starts[case.preamble]?.map pure).getD (start case.preamble)
    starts := starts.insert case.preamble shared
    let judgement := match ← judge case (← elaborate shared case case.old) (← elaborate shared case case.new) |>.run with
      | .ok judgement => judgement
      | .error why => { verdict := "refused", why }
    IO.println (toJson judgement).compress
