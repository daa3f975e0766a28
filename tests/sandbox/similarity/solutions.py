"""Two different solutions of one task in each language, and a function that disguises a copy."""

import random
import re

from maklum_sandbox.similarity import Code, compare_submissions, compute_fingerprints

# `$` marks each name that a copier can change. Blank lines separate functions.
_PYTHON_SOLUTIONS = (
    """def $estimate($board, $side):
    $total = 4 * ($board[$side * 8 + 7] - $board[15 - $side * 8])
    for $slot in range($side * 8, $side * 8 + 7):
        if $board[$slot] == 0 and $board[14 - $slot] > 2:
            $total += $board[14 - $slot] // 2
        elif ($slot + $board[$slot]) % 15 == $side * 8 + 7:
            $total += 3
    return $total

def $search($state, $depth, $low, $high):
    if $depth == 0 or $state.over:
        return $estimate($state.cups, $state.seat)
    for $move in sorted($state.legal_pits(), key=lambda $item: -$history[$item]):
        $child = $state.play($move)
        if $child.seat == $state.seat:
            $low = max($low, $search($child, $depth, $low, $high))
        else:
            $low = max($low, -$search($child, $depth - 1, -$high, -$low))
        if $low >= $high:
            $history[$move] += $depth * $depth
            break
    return $low
""",
    """def score(position, me):
    mine, theirs = sum(position.pits(me)), sum(position.pits(1 - me))
    return position.lead(me) + 0.25 * (mine - theirs)

def minimax(position, me, depth, alpha, beta):
    if depth == 0 or position.over:
        return score(position, me)
    for pit in position.legal_pits():
        value = minimax(position.play(pit), me, depth - 1, alpha, beta)
        if position.seat == me:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return alpha if position.seat == me else beta
""",
)
_C_SOLUTIONS = (
    """FUNCTION $estimate(ARRAY $board, INT $side) {
    VARIABLE $total = 4 * ($board[$side * 8 + 7] - $board[15 - $side * 8]);
    for (VARIABLE $slot = $side * 8; $slot < $side * 8 + 7; $slot += 1) {
        if ($board[$slot] == 0 && $board[14 - $slot] > 2) { $total += $board[14 - $slot] / 2; }
        else if (($slot + $board[$slot]) % 15 == $side * 8 + 7) { $total += 3; }
    }
    return $total;
}

FUNCTION $search(STATE $state, INT $depth, INT $low, INT $high) {
    if ($depth == 0 || $state.player == NOBODY) { return $estimate($state.cups, $state.player); }
    for (VARIABLE $move = 7; $move > 0; $move -= 1) {
        if ($state.cups[$state.player * 8 + $move - 1] == 0) { continue; }
        CHILD $child = play(rules, $state, $move);
        if ($child.player == $state.player) { $low = max($low, $search($child, $depth, $low, $high)); }
        else { $low = max($low, -$search($child, $depth - 1, -$high, -$low)); }
        if ($low >= $high) { $history[$move] += $depth * $depth; break; }
    }
    return $low;
}
""",
    """FUNCTION score(STATE position) {
    VARIABLE seeds = 0;
    for (VARIABLE cup = 0; cup < 7; cup += 1) { seeds += position.cups[cup] - position.cups[cup + 8]; }
    return 4 * lead(position) + seeds;
}

FUNCTION minimax(STATE position, INT depth, INT alpha, INT beta) {
    if (depth == 0 || position.player == NOBODY) { return score(position); }
    for (VARIABLE pit = 1; pit <= 7; pit += 1) {
        if (!is_legal(position, pit)) { continue; }
        VARIABLE value = minimax(play(rules, position, pit), depth - 1, alpha, beta);
        if (position.player == ME) { alpha = max(alpha, value); } else { beta = min(beta, value); }
        if (alpha >= beta) { break; }
    }
    if (position.player == ME) { return alpha; } else { return beta; }
}
""",
)
_DECLARATION_NAMES = "FUNCTION", "VARIABLE", "CHILD", "ARRAY", "INT", "STATE"
_DECLARATIONS = {
    "c": ("int {}", "int {}", "Position {}", "const int *{}", "int {}", "Position {}"),
    "cpp": ("int {}", "auto {}", "auto {}", "const std::array<int, 16> &{}", "int {}", "Position {}"),
    "java": ("static int {}", "int {}", "var {}", "int[] {}", "int {}", "Rules.Position {}"),
    "javascript": ("function {}", "let {}", "const {}", "{}", "{}", "{}"),
    "typescript": ("function {}", "let {}", "const {}", "{}: number[]", "{}: number", "{}: Position"),
    "go": ("func {}", "var {}", "var {}", "{} []int", "{} int", "{} Position"),
    "rust": ("fn {}", "let mut {}", "let {}", "{}: &[i32]", "mut {}: i32", "{}: Position"),
}


def get_solutions(language):
    """Return an original with `$` markers and an independent solution. They are tokenized, never compiled."""
    if language == "python":
        return _PYTHON_SOLUTIONS
    formats = dict(zip(_DECLARATION_NAMES, _DECLARATIONS[language], strict=True))
    pattern = re.compile(rf"({'|'.join(formats)}) ([$\w]+)")
    texts = [pattern.sub(lambda match: formats[match[1]].format(match[2]), text) for text in _C_SOLUTIONS]
    if language == "rust":
        return [
            re.sub(r"for \(let mut (\S+) = (.*?); \S+ \S+ (.*?);.*?\)", r"for \1 in \2..\3", text) for text in texts
        ]
    return texts


def disguise_solution(text, language, disguises):
    is_python = language == "python"
    text = re.sub(r"\$(\w+)", lambda match: f"my_{match[1][::-1]}" if "rename" in disguises else match[1], text)
    if "reorder" in disguises:
        text = "\n\n".join(reversed(text.split("\n\n")))
    if "dead_code" in disguises:
        statement = "unused = [0] * 3" if is_python else "if (0 > 1) { log(2); }"
        text = re.sub(r"^( +)(?=if|for|return)", rf"\1{statement}\n\1", text, flags=re.MULTILINE)
    if "reformat" in disguises:
        comment = "  # it's mine\n" if is_python else " /* it's mine */ "
        text = text.replace(", ", ",\n").replace(" * ", "*").replace("    ", "\t").replace("\n", comment)
    return text


def generate_code(seed, line_count=40):
    """Return random Python statements. The results for two seeds have almost no k-gram in common."""
    rng = random.Random(seed)
    operators = ["+", "-", "*", "/", "%", "&", "|", "^", "<", "==", "and", "or"]
    lines = ("".join(f"{rng.choice('abc')} {rng.choice(operators)} " for _ in range(5)) for _ in range(line_count))
    return "".join(f"total = {line}1\n" for line in lines)


def compute_scores(texts, language="python", starter_texts=()):
    """Return the score of each reported pair of indexes in `texts`, in rank order."""
    submissions = [compute_fingerprints(Code(language, {"bot": text})) for text in texts]
    starters = [Code(language, {"bot": text}) for text in starter_texts]
    return {pair.indexes: pair.score for pair in compare_submissions(submissions, starters).pairs}
